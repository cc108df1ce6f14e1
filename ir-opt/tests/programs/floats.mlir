// Operands come as arguments, so that nothing is folded.
func.func @extremes(%a: vector<4xf32>, %b: vector<4xf32>) {
  %maximum = arith.maximumf %a, %b : vector<4xf32>
  %minimum = arith.minimumf %a, %b : vector<4xf32>
  %number = arith.maxnumf %a, %b : vector<4xf32>
  %numbers = vector.shuffle %number, %number [0, 1] : vector<4xf32>, vector<4xf32>
  vector.print %maximum : vector<4xf32>
  vector.print %minimum : vector<4xf32>
  vector.print %numbers : vector<2xf32>
  return
}

func.func @near_zero(%x: f32) {
  %power = math.expm1 %x : f32
  %logarithm = math.log1p %x : f32
  %error = math.erf %x : f32
  %all = vector.from_elements %power, %logarithm, %error : vector<3xf32>
  vector.print %all : vector<3xf32>
  return
}

func.func @odd_power(%x: f32, %n: i64) {
  %power = math.fpowi %x, %n : f32, i64
  vector.print %power : f32
  return
}

func.func @roundings(%x: vector<3xf32>) {
  %up = arith.truncf %x upward : vector<3xf32> to vector<3xf16>
  %down = arith.truncf %x downward : vector<3xf32> to vector<3xf16>
  %inward = arith.truncf %x toward_zero : vector<3xf32> to vector<3xf16>
  %away = arith.truncf %x to_nearest_away : vector<3xf32> to vector<3xf16>
  vector.print %up : vector<3xf16>
  vector.print %down : vector<3xf16>
  vector.print %inward : vector<3xf16>
  vector.print %away : vector<3xf16>
  return
}

func.func @small(%x: vector<4xf32>, %scale: vector<4xf32>) {
  %eight = arith.truncf %x : vector<4xf32> to vector<4xf8E4M3FN>
  %doubled = arith.addf %eight, %eight : vector<4xf8E4M3FN>
  %is_normal = math.isnormal %eight : vector<4xf8E4M3FN>
  %four = arith.scaling_truncf %x, %scale : vector<4xf32>, vector<4xf32> to vector<4xf4E2M1FN>
  %back = arith.scaling_extf %four, %scale : vector<4xf4E2M1FN>, vector<4xf32> to vector<4xf32>
  vector.print %eight : vector<4xf8E4M3FN>
  vector.print %doubled : vector<4xf8E4M3FN>
  vector.print %is_normal : vector<4xi1>
  vector.print %back : vector<4xf32>
  return
}

func.func @main() {
  %a = arith.constant dense<[0x7FC00000, 1.0, 0.0, -0.0]> : vector<4xf32>
  %b = arith.constant dense<[2.0, 0x7FC00000, -0.0, 0.0]> : vector<4xf32>
  // prints: ( nan, nan, 0, 0 )
  // prints: ( nan, nan, -0, -0 )
  // prints: ( 2, 1 )
  call @extremes(%a, %b) : (vector<4xf32>, vector<4xf32>) -> ()

  %tiny = arith.constant 1.0e-10 : f32
  // prints: ( 1e-10, 1e-10, 1.12838e-10 )
  call @near_zero(%tiny) : (f32) -> ()

  %minus_one = arith.constant -1.0 : f32
  %odd = arith.constant 4294967297 : i64
  // prints: -1
  call @odd_power(%minus_one, %odd) : (f32, i64) -> ()

  %between = arith.constant dense<[2049.0, -2049.0, 70000.0]> : vector<3xf32>
  // prints: ( 2050, -2048, inf )
  // prints: ( 2048, -2050, 65504 )
  // prints: ( 2048, -2048, 65504 )
  // prints: ( 2050, -2050, inf )
  call @roundings(%between) : (vector<3xf32>) -> ()

  %x = arith.constant dense<[0.002, 17.0, -19.0, 300.0]> : vector<4xf32>
  %scale = arith.constant dense<5.0> : vector<4xf32>
  // prints: ( 0.00195312, 16, -20, 288 )
  // prints: ( 0.00390625, 32, -40, nan )
  // prints: ( 0, 1, 1, 1 )
  // prints: ( 0, 16, -16, 24 )
  call @small(%x, %scale) : (vector<4xf32>, vector<4xf32>) -> ()
  return
}
