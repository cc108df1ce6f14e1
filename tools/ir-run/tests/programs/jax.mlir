// `@model` is from JAX 0.10.2, and so is its answer: the gradients of a recurrent and a convolutional layer, special
// functions, `top_k` and `fft`.

func.func @main() {
  %x = stablehlo.constant dense<[[0.25, -1.25], [2.5, 0.75], [-0.5, 1.5]]> : tensor<3x2xf32>
  %actual = call @model(%x) : (tensor<3x2xf32>) -> tensor<71xf32>
  %expected = stablehlo.constant dense<[0.08168, 1.03173, -0.40802, -1.10782, 7.25000, 1.50000, 0.50000, 3.00000, 0.27633, -0.92290, 0.99959, 0.71116, -0.52050, 0.96611, 0.72367, 1.92290, 0.00041, 0.28884, 1.52050, 0.03389, 0.07399, -0.38786, 0.97792, 0.22531, -0.14880, 0.47694, 1.28802, 1.36643, 0.28468, 0.20328, 1.26551, -0.12078, -4.22745, 3.71414, 0.70316, -1.08586, 0.03649, 0.03649, 0.21122, -0.11486, 0.08268, 0.14456, -0.17096, 0.10549, 4.22045, 0.38386, 0.02469, 1.09391, 1.94811, 0.22737, 0.24747, -1.04759, 1.64723, 0.69315, -0.48121, 1.19476, 1.03141, 1.88842, 6.13229, 1.29468, 1.12763, 2.35241, 2.50000, 1.50000, 0.75000, 0.00000, -0.21651, 4.97965, 0.00000, -4.97965, 0.21651]> : tensor<71xf32>
  stablehlo.custom_call @check.expect_almost_eq(%actual, %expected) {has_side_effect = true} : (tensor<71xf32>, tensor<71xf32>) -> ()
  return
}

func.func private @model(%arg0: tensor<3x2xf32>) -> (tensor<71xf32> {jax.result_info = "result"}) {
  %0 = stablehlo.reshape %arg0 : (tensor<3x2xf32>) -> tensor<6xf32>
  %1 = stablehlo.abs %0 : tensor<6xf32>
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<6xf32>
  %3 = stablehlo.add %1, %2 : tensor<6xf32>
  %4 = stablehlo.slice %arg0 [1:3, 0:2] : (tensor<3x2xf32>) -> tensor<2x2xf32>
  %5 = stablehlo.slice %arg0 [0:1, 0:2] : (tensor<3x2xf32>) -> tensor<1x2xf32>
  %6 = stablehlo.reshape %5 : (tensor<1x2xf32>) -> tensor<2xf32>
  %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %7 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3x2xf32>
  %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<3x2xf32>
  %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %9 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<3x2xf32>
  %c = stablehlo.constant dense<0> : tensor<i64>
  %10:7 = stablehlo.while(%iterArg = %arg0, %iterArg_15 = %4, %iterArg_16 = %c, %iterArg_17 = %6, %iterArg_18 = %7, %iterArg_19 = %8, %iterArg_20 = %9) : tensor<3x2xf32>, tensor<2x2xf32>, tensor<i64>, tensor<2xf32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<3x2xf32>
  cond {
    %c_21 = stablehlo.constant dense<3> : tensor<i64>
    %51 = stablehlo.compare LT, %iterArg_16, %c_21, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    stablehlo.return %51 : tensor<i1>
  } do {
    %51 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_16) : (tensor<3x2xf32>, tensor<i64>) -> tensor<2xf32>
    %52:4 = func.call @closed_call(%iterArg_15, %iterArg_17, %51) : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)
    %53 = func.call @dynamic_update_index_in_dim(%iterArg_18, %52#1, %iterArg_16) : (tensor<3x2xf32>, tensor<2xf32>, tensor<i64>) -> tensor<3x2xf32>
    %54 = func.call @dynamic_update_index_in_dim(%iterArg_19, %52#2, %iterArg_16) : (tensor<3x2xf32>, tensor<2xf32>, tensor<i64>) -> tensor<3x2xf32>
    %55 = func.call @dynamic_update_index_in_dim(%iterArg_20, %52#3, %iterArg_16) : (tensor<3x2xf32>, tensor<2xf32>, tensor<i64>) -> tensor<3x2xf32>
    %c_21 = stablehlo.constant dense<1> : tensor<i64>
    %56 = stablehlo.add %iterArg_16, %c_21 : tensor<i64>
    stablehlo.return %iterArg, %iterArg_15, %56, %52#0, %53, %54, %55 : tensor<3x2xf32>, tensor<2x2xf32>, tensor<i64>, tensor<2xf32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<3x2xf32>
  }
  %cst_3 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %11 = stablehlo.reduce(%10#3 init: %cst_3) applies stablehlo.maximum across dimensions = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  %12 = stablehlo.reshape %11 : (tensor<f32>) -> tensor<1xf32>
  %13 = stablehlo.broadcast_in_dim %12, dims = [0] : (tensor<1xf32>) -> tensor<2xf32>
  %14 = stablehlo.compare EQ, %10#3, %13, FLOAT : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %15 = stablehlo.convert %14 : (tensor<2xi1>) -> tensor<2xf32>
  %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %16 = stablehlo.reduce(%15 init: %cst_4) applies stablehlo.add across dimensions = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  %cst_5 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %17 = stablehlo.divide %cst_5, %16 : tensor<f32>
  %18 = stablehlo.broadcast_in_dim %17, dims = [] : (tensor<f32>) -> tensor<2xf32>
  %19 = stablehlo.multiply %18, %15 : tensor<2xf32>
  %cst_6 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %20 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<3xf32>
  %cst_7 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %21 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<2x2xf32>
  %c_8 = stablehlo.constant dense<0> : tensor<i64>
  %22:8 = stablehlo.while(%iterArg = %20, %iterArg_15 = %10#4, %iterArg_16 = %10#5, %iterArg_17 = %10#6, %iterArg_18 = %4, %iterArg_19 = %c_8, %iterArg_20 = %21, %iterArg_21 = %19) : tensor<3xf32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<2x2xf32>, tensor<i64>, tensor<2x2xf32>, tensor<2xf32>
  cond {
    %c_22 = stablehlo.constant dense<3> : tensor<i64>
    %51 = stablehlo.compare LT, %iterArg_19, %c_22, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    stablehlo.return %51 : tensor<i1>
  } do {
    %c_22 = stablehlo.constant dense<3> : tensor<i64>
    %51 = stablehlo.subtract %c_22, %iterArg_19 : tensor<i64>
    %c_23 = stablehlo.constant dense<1> : tensor<i64>
    %52 = stablehlo.subtract %51, %c_23 : tensor<i64>
    %53 = func.call @dynamic_index_in_dim_0(%iterArg, %52) : (tensor<3xf32>, tensor<i64>) -> tensor<f32>
    %54 = func.call @dynamic_index_in_dim(%iterArg_15, %52) : (tensor<3x2xf32>, tensor<i64>) -> tensor<2xf32>
    %55 = func.call @dynamic_index_in_dim(%iterArg_16, %52) : (tensor<3x2xf32>, tensor<i64>) -> tensor<2xf32>
    %56 = func.call @dynamic_index_in_dim(%iterArg_17, %52) : (tensor<3x2xf32>, tensor<i64>) -> tensor<2xf32>
    %57:2 = func.call @closed_call_1(%iterArg_18, %iterArg_20, %iterArg_21, %53, %54, %55, %56) : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32>, tensor<f32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>)
    %c_24 = stablehlo.constant dense<1> : tensor<i64>
    %58 = stablehlo.add %iterArg_19, %c_24 : tensor<i64>
    stablehlo.return %iterArg, %iterArg_15, %iterArg_16, %iterArg_17, %iterArg_18, %58, %57#0, %57#1 : tensor<3xf32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<2x2xf32>, tensor<i64>, tensor<2x2xf32>, tensor<2xf32>
  }
  %23 = stablehlo.slice %arg0 [1:3, 0:2] : (tensor<3x2xf32>) -> tensor<2x2xf32>
  %24 = stablehlo.broadcast_in_dim %arg0, dims = [2, 3] : (tensor<3x2xf32>) -> tensor<1x1x3x2xf32>
  %25 = stablehlo.broadcast_in_dim %23, dims = [2, 3] : (tensor<2x2xf32>) -> tensor<1x1x2x2xf32>
  %26 = stablehlo.convolution(%24, %25) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {stride = [1, 1], pad = [[0, 1], [0, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<1x1x3x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x1x3x2xf32>
  %cst_9 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %27 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<1x1x2x2xf32>
  %cst_10 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %28 = stablehlo.pad %26, %cst_10, low = [0, 0, 0, 0], high = [0, 0, 0, 0], interior = [0, 0, 0, 0] : (tensor<1x1x3x2xf32>, tensor<f32>) -> tensor<1x1x3x2xf32>
  %cst_11 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %29 = "stablehlo.select_and_scatter"(%28, %27, %cst_11) <{padding = dense<0> : tensor<4x2xi64>, window_dimensions = array<i64: 1, 1, 2, 1>, window_strides = array<i64: 1, 1, 1, 1>}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %51 = stablehlo.compare GE, %arg1, %arg2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %51 : tensor<i1>
  }, {
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %51 = stablehlo.add %arg1, %arg2 : tensor<f32>
    stablehlo.return %51 : tensor<f32>
  }) : (tensor<1x1x3x2xf32>, tensor<1x1x2x2xf32>, tensor<f32>) -> tensor<1x1x3x2xf32>
  %30 = stablehlo.slice %29 [0:1, 0:1, 0:3, 0:2] : (tensor<1x1x3x2xf32>) -> tensor<1x1x3x2xf32>
  %31 = stablehlo.convolution(%24, %30) dim_numbers = [f, b, 0, 1]x[i, o, 0, 1]->[f, b, 0, 1], window = {stride = [1, 1], pad = [[0, 1], [0, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<1x1x3x2xf32>, tensor<1x1x3x2xf32>) -> tensor<1x1x2x2xf32>
  %cst_12 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %32 = stablehlo.reduce(%31 init: %cst_12) applies stablehlo.add across dimensions = [0, 1] : (tensor<1x1x2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  %33 = chlo.erf %0 : tensor<6xf32> -> tensor<6xf32>
  %34 = chlo.erfc %0 : tensor<6xf32> -> tensor<6xf32>
  %cst_13 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
  %35 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<6xf32>
  %36 = stablehlo.divide %0, %35 : tensor<6xf32>
  %37 = chlo.erf_inv %36 : tensor<6xf32> -> tensor<6xf32>
  %38 = chlo.lgamma %0 : tensor<6xf32> -> tensor<6xf32>
  %39 = chlo.digamma %0 : tensor<6xf32> -> tensor<6xf32>
  %cst_14 = stablehlo.constant dense<9.000000e+00> : tensor<f32>
  %40 = stablehlo.broadcast_in_dim %cst_14, dims = [] : (tensor<f32>) -> tensor<6xf32>
  %41 = stablehlo.multiply %0, %40 : tensor<6xf32>
  %42 = chlo.bessel_i1e %41 : tensor<6xf32> -> tensor<6xf32>
  %43 = chlo.zeta %3, %3 : tensor<6xf32>, tensor<6xf32> -> tensor<6xf32>
  %44 = chlo.asinh %0 : tensor<6xf32> -> tensor<6xf32>
  %45 = chlo.cosh %0 : tensor<6xf32> -> tensor<6xf32>
  %values, %indices = chlo.top_k(%0, k = 3) : tensor<6xf32> -> (tensor<3xf32>, tensor<3xi32>)
  %46 = call @fft(%0) : (tensor<6xf32>) -> tensor<6xcomplex<f32>>
  %47 = stablehlo.imag %46 : (tensor<6xcomplex<f32>>) -> tensor<6xf32>
  %48 = stablehlo.reshape %22#6 : (tensor<2x2xf32>) -> tensor<4xf32>
  %49 = stablehlo.reshape %32 : (tensor<2x2xf32>) -> tensor<4xf32>
  %50 = stablehlo.concatenate %48, %49, %33, %34, %37, %38, %39, %42, %43, %44, %45, %values, %47, dim = 0 : (tensor<4xf32>, tensor<4xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<3xf32>, tensor<6xf32>) -> tensor<71xf32>
  return %50 : tensor<71xf32>
}
func.func private @dynamic_index_in_dim(%arg0: tensor<3x2xf32>, %arg1: tensor<i64>) -> tensor<2xf32> {
  %c = stablehlo.constant dense<0> : tensor<i64>
  %0 = stablehlo.dynamic_slice %arg0, %arg1, %c, sizes = [1, 2] : (tensor<3x2xf32>, tensor<i64>, tensor<i64>) -> tensor<1x2xf32>
  %1 = stablehlo.reshape %0 : (tensor<1x2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
func.func private @closed_call(%arg0: tensor<2x2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %0 = stablehlo.dot_general %arg1, %arg0, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2xf32>, tensor<2x2xf32>) -> tensor<2xf32>
  %1 = stablehlo.add %0, %arg2 : tensor<2xf32>
  %2 = stablehlo.tanh %1 : tensor<2xf32>
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2xf32>
  %4 = stablehlo.subtract %3, %2 : tensor<2xf32>
  return %2, %arg1, %2, %4 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
func.func private @dynamic_update_index_in_dim(%arg0: tensor<3x2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<i64>) -> tensor<3x2xf32> {
  %0 = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<2xf32>) -> tensor<1x2xf32>
  %c = stablehlo.constant dense<0> : tensor<i64>
  %1 = stablehlo.dynamic_update_slice %arg0, %0, %arg2, %c : (tensor<3x2xf32>, tensor<1x2xf32>, tensor<i64>, tensor<i64>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}
func.func private @dynamic_index_in_dim_0(%arg0: tensor<3xf32>, %arg1: tensor<i64>) -> tensor<f32> {
  %0 = stablehlo.dynamic_slice %arg0, %arg1, sizes = [1] : (tensor<3xf32>, tensor<i64>) -> tensor<1xf32>
  %1 = stablehlo.reshape %0 : (tensor<1xf32>) -> tensor<f32>
  return %1 : tensor<f32>
}
func.func private @closed_call_1(%arg0: tensor<2x2xf32>, %arg1: tensor<2x2xf32>, %arg2: tensor<2xf32>, %arg3: tensor<f32>, %arg4: tensor<2xf32>, %arg5: tensor<2xf32>, %arg6: tensor<2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>) {
  %0 = stablehlo.broadcast_in_dim %arg3, dims = [] : (tensor<f32>) -> tensor<2xf32>
  %1 = stablehlo.multiply %arg2, %arg6 : tensor<2xf32>
  %2 = stablehlo.multiply %1, %arg5 : tensor<2xf32>
  %3 = stablehlo.add %1, %2 : tensor<2xf32>
  %4 = stablehlo.dot_general %3, %arg4, contracting_dims = [] x [], precision = [DEFAULT, DEFAULT] : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %5 = stablehlo.transpose %4, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %6 = stablehlo.add %arg1, %5 : tensor<2x2xf32>
  %7 = stablehlo.dot_general %3, %arg0, contracting_dims = [0] x [1], precision = [DEFAULT, DEFAULT] : (tensor<2xf32>, tensor<2x2xf32>) -> tensor<2xf32>
  %8 = stablehlo.add %0, %7 : tensor<2xf32>
  return %6, %8 : tensor<2x2xf32>, tensor<2xf32>
}
func.func private @fft(%arg0: tensor<6xf32>) -> tensor<6xcomplex<f32>> {
  %0 = stablehlo.convert %arg0 : (tensor<6xf32>) -> tensor<6xcomplex<f32>>
  %1 = stablehlo.fft %0, type = FFT, length = [6] : (tensor<6xcomplex<f32>>) -> tensor<6xcomplex<f32>>
  return %1 : tensor<6xcomplex<f32>>
}
