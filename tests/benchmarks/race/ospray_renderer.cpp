// Renders the race's scenes with OSPRay's `scivis` renderer, on one thread.
#include <ospray/ospray.h>
#include <ospray/ospray_util.h>

#include <cstring>
#include <numbers>

#include "tests/benchmarks/race/race_scene.h"

namespace mpitrace {
namespace {

template <class Object>
Object committed(Object object) {
  ospCommit(object);
  return object;
}

// The array must outlive the result.
template <class Element>
OSPData shared(const std::vector<Element>& array, OSPDataType type) {
  return ospNewSharedData1D(array.data(), type, array.size());
}

void set(OSPObject object, const char* name, const V3f& value) {
  ospSetParam(object, name, OSP_VEC3F, &value);
}

OSPMaterial matt(const V3f& colour, float opacity) {
  OSPMaterial material = ospNewMaterial("obj");
  set(material, "kd", colour);
  ospSetFloat(material, "d", opacity);
  return committed(material);
}

// The objects are never released, since they last as long as the process.
class OsprayRenderer {
 public:
  explicit OsprayRenderer(const RaceScene& scene) {
    std::array arguments = {"", "--osp:num-threads=1", "--osp:set-affinity=0"};
    int count = arguments.size();
    if (ospInit(&count, arguments.data()) != OSP_NO_ERROR)
      throw std::runtime_error("OSPRay did not start");
    ospDeviceSetErrorCallback(
        ospGetCurrentDevice(),
        [](void*, OSPError, const char* message) {
          std::cerr << message << '\n';
          std::_Exit(1);
        },
        nullptr);
    add_models(scene);
    add_instances(scene);
    add_lights(scene.view);
    world_ = ospNewWorld();
    ospSetObject(world_, "instance", shared(instances_, OSP_INSTANCE));
    ospSetObject(world_, "light", shared(lights_, OSP_LIGHT));
    ospCommit(world_);

    camera_ = ospNewCamera("perspective");
    set(camera_, "position", scene.view.eye);
    set(camera_, "direction", scene.view.forward);
    set(camera_, "up", {0, 1, 0});
    ospSetFloat(camera_, "fovy", scene.view.degrees);
    // This turns the picture so that its top row comes first.
    ospSetVec2f(camera_, "imageStart", 0, 1);
    ospSetVec2f(camera_, "imageEnd", 1, 0);
    ospCommit(camera_);

    renderer_ = ospNewRenderer("scivis");
    set(renderer_, "backgroundColor", scene.view.background);
    ospSetBool(renderer_, "shadows", 1);
    ospSetUInt(renderer_, "pixelFilter", OSP_PIXELFILTER_POINT);
    ospSetInt(renderer_, "maxPathLength", 64);
  }

  void prepare(const Frame& frame) {
    ospSetInt(renderer_, "aoSamples", frame.occlusion_rays);
    ospCommit(renderer_);
    if (buffer_ != nullptr) ospRelease(buffer_);
    buffer_ = ospNewFrameBuffer(frame.side, frame.side, OSP_FB_RGBA8, OSP_FB_COLOR);
  }

  void render(Frame& frame) {
    ospRenderFrameBlocking(buffer_, renderer_, camera_, world_);
    const auto* rgba = static_cast<const char*>(ospMapFrameBuffer(buffer_, OSP_FB_COLOR));
    for (std::size_t i = 0; i < frame.pixels.size() / 3; ++i)
      std::memcpy(&frame.pixels[3 * i], rgba + 4 * i, 3);
    ospUnmapFrameBuffer(rgba, buffer_);
  }

 private:
  void add_coloured(OSPGeometry geometry, const std::vector<std::uint8_t>& colours) {
    OSPGeometricModel model = ospNewGeometricModel(committed(geometry));
    ospSetObject(model, "material", shared(palette_, OSP_MATERIAL));
    ospSetObject(model, "index", shared(colours, OSP_UCHAR));
    models_.push_back(committed(model));
  }

  void add_models(const RaceScene& scene) {
    for (const V3f& colour : scene.palette) palette_.push_back(matt(colour, 1));
    if (const std::size_t count = scene.spheres.size(); count > 0) {
      OSPGeometry spheres = ospNewGeometry("sphere");
      const V4f& first = scene.spheres[0];
      ospSetObject(spheres, "sphere.position",
                   ospNewSharedData1DStride(&first.x, OSP_VEC3F, count, sizeof first));
      ospSetObject(spheres, "sphere.radius",
                   ospNewSharedData1DStride(&first.w, OSP_FLOAT, count, sizeof first));
      add_coloured(spheres, scene.sphere_colours);
    }
    if (!scene.sticks.empty()) {
      OSPGeometry sticks = ospNewGeometry("curve");
      ospSetObject(sticks, "vertex.position_radius", shared(scene.stick_ends, OSP_VEC4F));
      ospSetObject(sticks, "index", shared(scene.sticks, OSP_UINT));
      ospSetUInt(sticks, "type", OSP_DISJOINT);
      ospSetUInt(sticks, "basis", OSP_LINEAR);
      add_coloured(sticks, scene.stick_colours);
    }
    if (scene.triangles.empty()) return;
    OSPGeometry mesh = ospNewGeometry("mesh");
    ospSetObject(mesh, "vertex.position", shared(scene.vertices, OSP_VEC3F));
    ospSetObject(mesh, "vertex.normal", shared(scene.normals, OSP_VEC3F));
    ospSetObject(mesh, "index", shared(scene.triangles, OSP_VEC3UI));
    OSPGeometricModel model = ospNewGeometricModel(committed(mesh));
    ospSetObject(model, "material", matt(scene.view.mesh_colour, scene.view.mesh_opacity));
    models_.push_back(committed(model));
  }

  void add_instances(const RaceScene& scene) {
    OSPGroup group = ospNewGroup();
    ospSetObject(group, "geometry", shared(models_, OSP_GEOMETRIC_MODEL));
    ospCommit(group);
    if (scene.instances.empty()) instances_.push_back(committed(ospNewInstance(group)));
    for (const RaceScene::Instance& map : scene.instances) {
      OSPInstance instance = ospNewInstance(group);
      ospSetParam(instance, "transform", OSP_AFFINE3F, &map);
      instances_.push_back(committed(instance));
    }
  }

  void add_lights(const RaceScene::View& view) {
    for (const V3f& toward : view.lights) {
      OSPLight light = ospNewLight("distant");
      set(light, "direction", -toward);
      // OSPRay's diffuse term is divided by pi.
      ospSetFloat(light, "intensity", view.light_strength * std::numbers::pi_v<float>);
      lights_.push_back(committed(light));
    }
    OSPLight ambient = ospNewLight("ambient");
    ospSetFloat(ambient, "intensity", view.ambient);
    lights_.push_back(committed(ambient));
  }

  std::vector<OSPMaterial> palette_;
  std::vector<OSPGeometricModel> models_;
  std::vector<OSPInstance> instances_;
  std::vector<OSPLight> lights_;
  OSPWorld world_ = nullptr;
  OSPCamera camera_ = nullptr;
  OSPRenderer renderer_ = nullptr;
  OSPFrameBuffer buffer_ = nullptr;
};

}  // namespace
}  // namespace mpitrace

int main(int argc, char** argv) {
  return mpitrace::serve_frames<mpitrace::OsprayRenderer>(argc, argv);
}
