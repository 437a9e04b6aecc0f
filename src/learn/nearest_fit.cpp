#include "learn/nearest_fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace vramplan::learn {
namespace {

// A second growing term must leave no more than this share of the error, or it only fits noise.
constexpr double kWorthATerm = 1e-4;
// Runs nearer in size than this say nothing of the slope between them.
constexpr double kLeastStep = 1.25;
// Sizes that span fewer steps of their rounding than this would fit almost any product.
constexpr double kLeastGrains = 4;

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

// A size that is a formula but for its rounding, to the power of two that divides it in every run.
std::optional<Formula> rounded_formula(const Observed& observed, const std::vector<Product>& products) {
  const auto [least, most] = std::minmax_element(observed.sizes.begin(), observed.sizes.end());
  std::uint64_t bits = 0;
  for (const double size : observed.sizes) bits |= static_cast<std::uint64_t>(size);
  const auto grain = static_cast<double>(bits & (~bits + 1));
  if (observed.points.size() < 3 || *most - *least < kLeastGrains * grain) return std::nullopt;
  for (const Product& product : products) {
    if (product.degree() == 0 || !product.is_plain()) continue;
    // The slopes that would round up to every size.
    double low = 0;
    double high = HUGE_VAL;
    for (std::size_t run = 0; run < observed.points.size(); ++run) {
      low = std::max(low, (observed.sizes[run] - grain) / product.at(observed.points[run]));
      high = std::min(high, observed.sizes[run] / product.at(observed.points[run]));
    }
    if (low < high)
      return over_every_run({{{as_coefficient(std::floor(high) > low ? std::floor(high) : high), product}}}, observed);
  }
  return std::nullopt;
}

// Whether the size gains on the product from each run to every larger one.
bool outgrows(const Observed& observed, const Product& product) {
  double most = 1;
  for (std::size_t low = 0; low < observed.points.size(); ++low) {
    for (std::size_t high = 0; high < observed.points.size(); ++high) {
      const double step = product.at(observed.points[high]) / std::max(product.at(observed.points[low]), 1.0);
      if (step < kLeastStep) continue;
      const double gain = observed.sizes[high] / std::max(observed.sizes[low], 1.0) / step;
      if (gain <= 1) return false;
      most = std::max(most, gain);
    }
  }
  return most > kLeastStep;
}

// For a size that grows faster than the arrays: the nearest product that keeps up with it.
SizeFit faster_fit(const Observed& observed, const std::vector<Product>& products) {
  Trend best;
  for (const Product& product : products) {
    if (product.degree() == 0 || !product.is_plain() || outgrows(observed, product)) continue;
    // Two runs fit any product, and then the simplest stays.
    if (Trend trend = trend_in(observed, {&product});
        best.growing.terms.empty() || (observed.points.size() > 2 && trend.error < best.error))
      best = std::move(trend);
  }
  if (best.growing.terms.empty()) {
    throw InputError(
        fmt::format("an allocation of up to {} grows faster than a fourth power of the parameters",
                    format_bytes(static_cast<Bytes>(*std::max_element(observed.sizes.begin(), observed.sizes.end())))),
        "give the sizes themselves as parameters, and not their logarithms or levels");
  }
  return {SizeFit::Kind::irregular, over_every_run(best.growing, observed)};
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

SizeFit nearest_fit(const Observed& observed, const Arrays& arrays, const std::vector<Product>& products) {
  if (std::optional<Formula> rounded = rounded_formula(observed, products))
    return {SizeFit::Kind::irregular, std::move(*rounded)};
  Trend best;
  for (const auto& [product, slopes] : arrays) {
    if (Trend trend = trend_in(observed, {&product}); trend.error < best.error) best = std::move(trend);
  }
  if (best.growing.terms.empty()) return {SizeFit::Kind::irregular, over_every_run({}, observed)};
  if (const Trend pair = best_pair(observed, arrays); pair.error < best.error * kWorthATerm)
    return {SizeFit::Kind::irregular, over_every_run(pair.growing, observed)};
  const Term& trend = best.growing.terms.front();
  if (outgrows(observed, trend.product)) return faster_fit(observed, products);
  const Number slope = likeliest_slope(observed, trend, arrays.at(trend.product));
  const Number steepest = std::max(steepest_slope(observed, trend.product), trend.coefficient);
  SizeFit fit{SizeFit::Kind::irregular, over_every_run({{{slope, trend.product}}}, observed)};
  if (steepest > slope) fit.rivals = {over_every_run({{{steepest, trend.product}}}, observed)};
  return fit;
}

}  // namespace vramplan::learn
