# The kernels that Inductor generates. Each is named after all the operators in it.
names:
  - {kind: kernel, contains: [triton_poi, triton_red, triton_per, triton_for], category: fused}
