// Sums from the last row to the first. Each output is the sum before its row.

func.func @main() {
  %rows = stablehlo.constant dense<[[1, 2], [10, 20], [100, 200]]> : tensor<3x2xui8>
  %zero = stablehlo.constant dense<0> : tensor<2xui8>
  %0:2 = chlo.scan(%rows) inits (%zero) dimension=0 attributes {is_reverse = true} {
  ^bb0(%row: tensor<2xui8>, %sum: tensor<2xui8>):
    %next = chlo.broadcast_add %row, %sum : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
    stablehlo.return %sum, %next : tensor<2xui8>, tensor<2xui8>
  } : (tensor<3x2xui8>, tensor<2xui8>) -> (tensor<3x2xui8>, tensor<2xui8>)
  %sums = stablehlo.constant dense<[[110, 220], [100, 200], [0, 0]]> : tensor<3x2xui8>
  %total = stablehlo.constant dense<[111, 222]> : tensor<2xui8>
  stablehlo.custom_call @check.expect_eq(%0#0, %sums) {has_side_effect = true} : (tensor<3x2xui8>, tensor<3x2xui8>) -> ()
  stablehlo.custom_call @check.expect_eq(%0#1, %total) {has_side_effect = true} : (tensor<2xui8>, tensor<2xui8>) -> ()
  return
}
