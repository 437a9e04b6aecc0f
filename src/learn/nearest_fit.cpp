#include "learn/nearest_fit.hpp"

#include <algorithm>
#include <cmath>

namespace vramplan::learn {
namespace {

// A second growing term must leave no more than this share of the error, or it only fits noise.
constexpr double kWorthATerm = 1e-4;
// Runs nearer in size than this say nothing of the slope between them.
constexpr double kLeastStep = 1.25;

Number as_coefficient(double value) {
  constexpr Count kParts = 16;
  if (value > 1000) return Number(static_cast<Count>(std::ceil(std::min(value, 1e15))));
  return Number(static_cast<Count>(std::ceil(value * kParts))) / Number(kParts);
}

// With the fixed part that leaves no run above it.
Formula over_every_run(Formula growing, const Observed& observed) {
  std::erase_if(growing.terms, [](const Term& term) { return term.coefficient <= Number(0); });
  double fixed = 0;
  for (std::size_t run = 0; run < observed.points.size(); ++run)
    fixed = std::max(fixed, observed.sizes[run] - growing.at(observed.points[run]));
  if (fixed > 0) growing.terms.insert(growing.terms.begin(), {as_coefficient(std::ceil(fixed)), {}});
  return growing;
}

struct Trend {
  Formula growing;
  double error = HUGE_VAL;
};

Trend trend_in(const Observed& observed, std::vector<const Product*> products) {
  const Product one;
  products.push_back(&one);
  const std::vector<double> slopes = nearest_coefficients(observed, products);
  Trend trend{{}, 0};
  for (std::size_t term = 0; term + 1 < products.size(); ++term)
    trend.growing.terms.push_back({as_coefficient(std::max(slopes[term], 0.0)), *products[term]});
  for (std::size_t run = 0; run < observed.points.size(); ++run) {
    trend.error += std::pow(trend.growing.at(observed.points[run]) + slopes.back() - observed.sizes[run], 2);
  }
  return trend;
}

// A convolution's workspace is a copy of its input, its output or both, and a part that jumps about but does not grow
// (seen in snapshots of ResNet and VGG from batches of 8 to 900). So the slope is that of one array or of two.
Number likeliest_slope(const Observed& observed, const Term& trend, const std::set<Number>& arrays) {
  double most = HUGE_VAL;
  for (std::size_t run = 0; run < observed.points.size(); ++run)
    most = std::min(most, observed.sizes[run] / std::max(trend.product.at(observed.points[run]), 1.0));
  const Number wanted = std::min(trend.coefficient, as_coefficient(most));
  std::set<Number> slopes = {Number(0)};
  for (const Number first : arrays) {
    slopes.insert(first);
    for (const Number second : arrays) slopes.insert(first + second);
  }
  std::erase_if(slopes, [&](Number slope) { return slope.real() > most; });
  const Number nearest = *std::min_element(slopes.begin(), slopes.end(), [&](Number a, Number b) {
    return std::abs((a - wanted).real()) < std::abs((b - wanted).real());
  });
  return nearest.real() > wanted.real() / 2 ? nearest : wanted;
}

Number steepest_slope(const Observed& observed, const Product& product) {
  if (observed.points.size() == 1)
    return as_coefficient(observed.sizes[0] / std::max(product.at(observed.points[0]), 1.0));
  double steepest = 0;
  for (std::size_t low = 0; low < observed.points.size(); ++low) {
    for (std::size_t high = 0; high < observed.points.size(); ++high) {
      const double from = product.at(observed.points[low]);
      const double to = product.at(observed.points[high]);
      if (to > from * kLeastStep)
        steepest = std::max(
            steepest, std::min((observed.sizes[high] - observed.sizes[low]) / (to - from), observed.sizes[high] / to));
    }
  }
  return as_coefficient(steepest);
}

Trend best_pair(const Observed& observed, const Arrays& arrays) {
  Trend best;
  for (auto first = arrays.begin(); first != arrays.end() && observed.points.size() > 4; ++first) {
    for (auto second = std::next(first); second != arrays.end(); ++second) {
      if (Trend both = trend_in(observed, {&first->first, &second->first}); both.error < best.error)
        best = std::move(both);
    }
  }
  return best;
}

}  // namespace

SizeFit nearest_fit(const Observed& observed, const Arrays& arrays) {
  Trend best;
  for (const auto& [product, slopes] : arrays) {
    if (Trend trend = trend_in(observed, {&product}); trend.error < best.error) best = std::move(trend);
  }
  if (best.growing.terms.empty()) return {SizeFit::Kind::irregular, over_every_run({}, observed)};
  if (const Trend pair = best_pair(observed, arrays); pair.error < best.error * kWorthATerm)
    return {SizeFit::Kind::irregular, over_every_run(pair.growing, observed)};
  const Term& trend = best.growing.terms.front();
  const Number slope = likeliest_slope(observed, trend, arrays.at(trend.product));
  const Number steepest = std::max(steepest_slope(observed, trend.product), trend.coefficient);
  SizeFit fit{SizeFit::Kind::irregular, over_every_run({{{slope, trend.product}}}, observed)};
  if (steepest > slope) fit.rivals = {over_every_run({{{steepest, trend.product}}}, observed)};
  return fit;
}

}  // namespace vramplan::learn
