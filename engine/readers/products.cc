#include "engine/readers/products.h"

#include <algorithm>
#include <array>

namespace proflint {

Product ProductOf(std::string_view key) {
  static constexpr auto kProducts = std::to_array<Product>({
      {"pytorch", "PyTorch", "https://pytorch.org/tutorials/recipes/recipes/tuning_guide.html"},
      {"tensorflow", "TensorFlow", "https://www.tensorflow.org/guide/profiler"},
      {"jax", "JAX", "https://docs.jax.dev/en/latest/profiling.html"},
      {"tflite", "TFLite"},
      {"onnxruntime", "ONNX Runtime", "https://onnxruntime.ai/docs/performance/"},
      {"xspace", "XSpace"},
      {"nsys", "Nsight Systems"},
      {"chrome", "Chrome trace"},
      {"vllm", "vLLM"},
      {"sglang", "SGLang"},
  });
  const auto* found = std::ranges::find(kProducts, key, &Product::key);
  return found == kProducts.end() ? Product{key, key} : *found;
}

}  // namespace proflint
