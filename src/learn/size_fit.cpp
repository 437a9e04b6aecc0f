#include "learn/size_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "learn/exact_fit.hpp"

namespace vramplan::learn {
namespace {

constexpr std::size_t kMostRivals = 4;
constexpr std::size_t kMostCandidateRuns = 20'000;

Observed observed_in(const std::vector<Point>& points, const Sizes& sizes) {
  Observed observed;
  for (std::size_t run = 0; run < points.size(); ++run) {
    if (!sizes[run]) continue;
    observed.points.push_back(points[run]);
    observed.sizes.push_back(static_cast<double>(*sizes[run]));
  }
  return observed;
}

std::vector<std::size_t> varied_parameters(const std::vector<Point>& points) {
  std::vector<std::size_t> varied;
  for (std::size_t parameter = 0; parameter < points.front().size(); ++parameter) {
    const auto differs = [&](const Point& point) { return point[parameter] != points.front()[parameter]; };
    if (std::any_of(points.begin(), points.end(), differs)) varied.push_back(parameter);
  }
  return varied;
}

// A halo or a padding differs little from another that fits, unless it is on other parameters.
std::vector<int> powers_in(const Formula& formula, std::size_t parameters) {
  std::vector<int> powers(parameters * formula.terms.size());
  for (std::size_t term = 0; term < formula.terms.size(); ++term) {
    for (const Factor& factor : formula.terms[term].product.factors)
      powers[term * parameters + factor.parameter] += factor.power;
  }
  return powers;
}

SizeFit from_exact(const std::vector<Formula>& formulas, const std::vector<Point>& points) {
  SizeFit fit{SizeFit::Kind::exact, formulas.front()};
  std::set<std::vector<int>> known = {powers_in(fit.formula, points.front().size())};
  for (const Formula& formula : formulas) {
    if (fit.rivals.size() < kMostRivals && known.insert(powers_in(formula, points.front().size())).second)
      fit.rivals.push_back(formula);
  }
  if (!fit.rivals.empty() || !is_tested(fit.formula, points)) fit.kind = SizeFit::Kind::ambiguous;
  return fit;
}

Number in_sixteenths(double value) {
  return Number(static_cast<Count>(std::ceil(std::min(value, 1e15) * 16))) / Number(16);
}

// Through the least multiple of the product that no run is above.
Formula ceiling_of(const Observed& observed, const Product& product) {
  double ratio = 0;
  for (std::size_t run = 0; run < observed.points.size(); ++run)
    ratio = std::max(ratio, observed.sizes[run] / std::max(product.at(observed.points[run]), 1.0));
  return {{{ratio > 1000 ? Number(in_sixteenths(ratio).ceil()) : in_sixteenths(ratio), product}}};
}

// A fixed part and a growing part, neither negative.
Formula trend_of(const Observed& observed, const Product& product) {
  const Product one;
  const std::vector<double> both = nearest_coefficients(observed, {&one, &product});
  if (product.factors.empty() || both[1] <= 0) return ceiling_of(observed, one);
  const double slope = both[0] > 0 ? both[1] : nearest_coefficients(observed, {&product})[0];
  Formula trend{{{slope > 1000 ? Number(in_sixteenths(slope).ceil()) : in_sixteenths(slope), product}}};
  if (both[0] > 0) trend.terms.insert(trend.terms.begin(), {Number(in_sixteenths(both[0]).ceil()), one});
  return trend;
}

// A workspace grows as one of the program's arrays does, though not smoothly. It may be in proportion to that array,
// with no fixed part, and the bounds allow for that.
SizeFit nearest_fit(const Observed& observed, const std::set<Product>& arrays) {
  SizeFit fit{SizeFit::Kind::irregular};
  double least_error = HUGE_VAL;
  for (const Product& product : arrays) {
    const Formula trend = trend_of(observed, product);
    double error = 0;
    for (std::size_t run = 0; run < observed.points.size(); ++run)
      error += std::pow(trend.at(observed.points[run]) - observed.sizes[run], 2);
    if (error >= least_error) continue;
    least_error = error;
    fit.formula = trend;
    fit.rivals = {ceiling_of(observed, product)};
  }
  return fit;
}

std::vector<Point> candidate_runs(const std::vector<Point>& points) {
  std::vector<Point> candidates = {points.front()};
  for (const std::size_t parameter : varied_parameters(points)) {
    std::set<Count> values;
    for (const Point& point : points) values.insert(point[parameter]);
    values.insert(*values.rbegin() * 2);
    for (Point candidate : std::exchange(candidates, {})) {
      for (const Count value : values) {
        candidate[parameter] = value;
        if (candidates.size() < kMostCandidateRuns) candidates.push_back(candidate);
      }
    }
  }
  return candidates;
}

}  // namespace

std::vector<SizeFit> fit_sizes(const std::vector<Point>& points, const std::vector<Sizes>& series) {
  const std::vector<Product> products = likely_products(varied_parameters(points));
  std::vector<SizeFit> fits(series.size(), {SizeFit::Kind::irregular});
  std::set<Product> arrays;
  for (std::size_t index = 0; index < series.size(); ++index) {
    const Observed observed = observed_in(points, series[index]);
    const std::vector<Formula> formulas =
        observed.points.size() > 1 ? exact_formulas(observed, products) : std::vector<Formula>();
    if (formulas.empty()) continue;
    fits[index] = from_exact(formulas, observed.points);
    const Product& leading = fits[index].formula.terms.back().product;
    if (fits[index].kind == SizeFit::Kind::exact && leading.degree() > 0) arrays.insert(leading);
  }
  if (arrays.empty())
    std::copy_if(products.begin(), products.end(), std::inserter(arrays, arrays.end()),
                 [](const Product& one) { return one.is_plain() && one.degree() < 4; });
  for (std::size_t index = 0; index < series.size(); ++index) {
    if (fits[index].kind == SizeFit::Kind::irregular)
      fits[index] = nearest_fit(observed_in(points, series[index]), arrays);
  }
  return fits;
}

std::optional<Point> settling_run(const std::vector<Point>& points, const std::vector<SizeFit>& fits) {
  std::optional<Point> best;
  std::pair<Count, double> best_merit{0, 0};
  for (const Point& candidate : candidate_runs(points)) {
    if (std::count(points.begin(), points.end(), candidate) > 0) continue;
    std::vector<Point> with_it = points;
    with_it.push_back(candidate);
    Count settled = 0;
    for (const SizeFit& fit : fits) {
      if (fit.kind != SizeFit::Kind::ambiguous) continue;
      if (!is_tested(fit.formula, points) && is_tested(fit.formula, with_it)) ++settled;
      settled += std::count_if(fit.rivals.begin(), fit.rivals.end(),
                               [&](const Formula& rival) { return rival.at(candidate) != fit.formula.at(candidate); });
    }
    const std::pair merit(settled,
                          std::accumulate(candidate.begin(), candidate.end(), -1.0,
                                          [](double size, Count side) { return size * static_cast<double>(side); }));
    if (merit > best_merit) std::tie(best, best_merit) = std::pair(candidate, merit);
  }
  return best;
}

}  // namespace vramplan::learn
