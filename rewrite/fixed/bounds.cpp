#include "rewrite/fixed/bounds.hpp"

#include <algorithm>
#include <cmath>

namespace volute {
namespace {

double length_of(double x, double y) { return std::sqrt(x * x + y * y); }

/// The largest singular value of the matrix with the rows (a, b) and (c, d).
double stretch_of(double a, double b, double c, double d) {
  return (length_of(a + d, c - b) + length_of(a - d, c + b)) / 2;
}

}  // namespace

FormBounds::FormBounds(std::vector<ValueRange> values, double inputs)
    : values_(std::move(values)), inputs_(inputs) {
  values_.resize((values_.size() + 1) / 2 * 2);
  for (std::size_t i = 0; i < values_.size(); i += 2) {
    ValueRange &re = values_[i], &im = values_[i + 1];
    re.modulus = im.modulus =
        std::min(std::max(re.modulus, im.modulus), length_of(re.bound, im.bound));
  }
}

LinearForm FormBounds::form_of(std::size_t value, double weight) const {
  LinearForm form(values_.size());
  form[value] = weight;
  return form;
}

double FormBounds::covariance_of(const LinearForm& a, const LinearForm& b) const {
  double sum = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    sum += a[i] * b[i] * values_[i].energy;
  return sum;
}

double FormBounds::bound_of(const LinearForm& form) const {
  return std::min(modulus_of(form, {}), std::sqrt(inputs_ * covariance_of(form, form)));
}

double FormBounds::modulus_of(const LinearForm& re, const LinearForm& im) const {
  const auto at = [](const LinearForm& form, std::size_t i) { return form.empty() ? 0 : form[i]; };
  double sum = 0;
  for (std::size_t i = 0; i < values_.size(); i += 2) {
    const double a = at(re, i), b = at(re, i + 1), c = at(im, i), d = at(im, i + 1);
    if (a == 0 && b == 0 && c == 0 && d == 0) continue;
    sum += std::min(stretch_of(a, b, c, d) * values_[i].modulus,
                    length_of(a, c) * values_[i].bound + length_of(b, d) * values_[i + 1].bound);
  }
  return sum;
}

std::vector<ValueRange> FormBounds::ranges_of(const std::vector<LinearForm>& forms) const {
  std::vector<ValueRange> ranges(forms.size());
  std::vector<double> deviations;
  deviations.reserve(forms.size());
  for (const LinearForm& form : forms) deviations.push_back(std::sqrt(covariance_of(form, form)));
  for (std::size_t i = 0; i < forms.size(); ++i) {
    ranges[i].bound = bound_of(forms[i]);
    for (std::size_t j = 0; j < forms[i].size(); ++j)
      ranges[i].power += forms[i][j] * forms[i][j] * values_[j].power;
    // By Gershgorin's theorem, on the matrix of their correlations.
    for (std::size_t j = 0; j < forms.size(); ++j) {
      if (deviations[j] > 0)
        ranges[i].energy +=
            std::abs(covariance_of(forms[i], forms[j])) * deviations[i] / deviations[j];
    }
  }
  for (std::size_t i = 0; i + 1 < forms.size(); i += 2) {
    ValueRange &re = ranges[i], &im = ranges[i + 1];
    re.modulus = im.modulus =
        std::min({modulus_of(forms[i], forms[i + 1]), length_of(re.bound, im.bound),
                  std::sqrt(inputs_ * std::max(re.energy, im.energy))});
  }
  return ranges;
}

}  // namespace volute
