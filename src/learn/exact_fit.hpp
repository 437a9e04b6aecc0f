#pragma once

#include "learn/size_fit.hpp"

namespace vramplan::learn {

// The runs in which an allocation is made.
struct Observed {
  std::vector<Point> points;
  std::vector<double> sizes;
};

// Whether the runs could have contradicted a formula of this form. It takes more runs than terms, and more values of
// each parameter than it has powers of that parameter.
bool is_tested(const Formula& formula, const std::vector<Point>& points);

// The formulas of the simplest form that give every size exactly, simplest first. Those that are tested come before any
// that is not.
std::vector<Formula> exact_formulas(const Observed& observed, const std::vector<Product>& products);

// The least-squares coefficients of these products.
std::vector<double> nearest_coefficients(const Observed& observed, const std::vector<const Product*>& products);

}  // namespace vramplan::learn
