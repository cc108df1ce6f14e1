func.func @show(%z: complex<f64>) {
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  %both = vector.from_elements %re, %im : vector<2xf64>
  vector.print %both : vector<2xf64>
  return
}

func.func @divide(%z: complex<f64>, %w: complex<f64>) {
  %quotient = complex.div %z, %w : complex<f64>
  call @show(%quotient) : (complex<f64>) -> ()
  return
}

func.func @functions(%z: complex<f64>) {
  %length = complex.abs %z : complex<f64>
  vector.print %length : f64
  %root = complex.sqrt %z : complex<f64>
  %logarithm = complex.log %z : complex<f64>
  %sign = complex.sign %z : complex<f64>
  call @show(%root) : (complex<f64>) -> ()
  call @show(%logarithm) : (complex<f64>) -> ()
  call @show(%sign) : (complex<f64>) -> ()
  return
}

func.func @growing(%z: complex<f64>) {
  %power = complex.exp %z : complex<f64>
  %tangent = complex.tanh %z : complex<f64>
  call @show(%power) : (complex<f64>) -> ()
  call @show(%tangent) : (complex<f64>) -> ()
  return
}

func.func @single(%z: complex<f32>) {
  %length = complex.abs %z : complex<f32>
  %one = complex.div %z, %z : complex<f32>
  %bits = complex.bitcast %one : complex<f32> to i64
  vector.print %length : f32
  vector.print %bits : i64
  return
}

func.func @main() {
  %huge = complex.constant [1.5e308, 1.5e308] : complex<f64>
  %also_huge = complex.constant [1.5e308, -0.75e308] : complex<f64>
  %tiny = complex.constant [-3.0e-300, 4.0e-300] : complex<f64>
  %zero = complex.constant [0.0, 0.0] : complex<f64>
  // prints: ( 0.4, 1.2 )
  call @divide(%huge, %also_huge) : (complex<f64>, complex<f64>) -> ()
  // prints: ( 1, 0 )
  call @divide(%tiny, %tiny) : (complex<f64>, complex<f64>) -> ()
  // prints: ( -inf, inf )
  call @divide(%tiny, %zero) : (complex<f64>, complex<f64>) -> ()

  // prints: 5e-300
  // prints: ( 1e-150, 2e-150 )
  // prints: ( -689.166, 2.2143 )
  // prints: ( -0.6, 0.8 )
  call @functions(%tiny) : (complex<f64>) -> ()
  // prints: inf
  // prints: ( 1.34561e+154, 5.57369e+153 )
  // prints: ( 709.948, 0.785398 )
  // prints: ( 0.707107, 0.707107 )
  call @functions(%huge) : (complex<f64>) -> ()

  // `e^710` overflows, but its product with `cos(0.8)` does not.
  %far = complex.constant [710.0, 0.8] : complex<f64>
  // prints: ( 1.55644e+308, 1.60257e+308 )
  // prints: ( 1, 0 )
  call @growing(%far) : (complex<f64>) -> ()

  %large = complex.constant [1.5e38 : f32, 2.0e38 : f32] : complex<f32>
  // prints: 2.5e+38
  // prints: 1065353216
  call @single(%large) : (complex<f32>) -> ()
  return
}
