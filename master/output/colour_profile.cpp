#include "master/output/colour_profile.h"

#include <fmt/format.h>
#include <lcms2.h>

#include <memory>

namespace mpitrace {
namespace {

cmsHPROFILE create_gamma_profile(double exponent) {
  const auto at = [](int i) {
    return cmsCIExyY{kSrgbChromaticities[i].x, kSrgbChromaticities[i].y, 1};
  };
  const cmsCIExyY white = at(0);
  const cmsCIExyYTRIPLE primaries{at(1), at(2), at(3)};
  const std::unique_ptr<cmsToneCurve, void (*)(cmsToneCurve*)> curve(
      cmsBuildGamma(nullptr, exponent), cmsFreeToneCurve);
  const std::unique_ptr<cmsMLU, void (*)(cmsMLU*)> name(cmsMLUalloc(nullptr, 1), cmsMLUfree);
  if (!curve || !name) return nullptr;
  const std::array curves = {curve.get(), curve.get(), curve.get()};
  cmsHPROFILE profile = cmsCreateRGBProfile(&white, &primaries, curves.data());
  cmsMLUsetASCII(name.get(), "en", "US",
                 fmt::format("Rec. 709 primaries, gamma {}", exponent).c_str());
  if (profile != nullptr) cmsWriteTag(profile, cmsSigProfileDescriptionTag, name.get());
  return profile;
}

}  // namespace

std::string icc_profile(Gamma gamma) {
  const std::unique_ptr<void, cmsBool (*)(cmsHPROFILE)> profile(
      gamma.is_tagged_srgb() ? cmsCreate_sRGBProfile()
                             : create_gamma_profile(tagged_exponent(gamma)),
      cmsCloseProfile);
  cmsUInt32Number size = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) throw std::bad_alloc();
  std::string bytes(size, '\0');
  if (cmsSaveProfileToMem(profile.get(), bytes.data(), &size) == 0) throw std::bad_alloc();

  // Little CMS writes the time of day into the header, which would make each run's files differ.
  // These six big-endian words say 2000-01-01, 00:00:00.
  constexpr std::size_t kDateOffset = 24;
  constexpr std::string_view kFixedDate{"\x07\xd0\0\x01\0\x01\0\0\0\0\0\0", 12};
  return bytes.replace(kDateOffset, kFixedDate.size(), kFixedDate);
}

}  // namespace mpitrace
