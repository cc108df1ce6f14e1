// Operands come as arguments, so that nothing is folded.
func.func @divisions(%a: i32, %b: i32) {
  %ceil = arith.ceildivsi %a, %b : i32
  %floor = arith.floordivsi %a, %b : i32
  %unsigned = arith.ceildivui %a, %b : i32
  %all = vector.from_elements %ceil, %floor, %unsigned : vector<3xi32>
  vector.print %all : vector<3xi32>
  return
}

func.func @index_divisions(%a: index, %b: index) {
  %ceil = index.ceildivs %a, %b
  %floor = index.floordivs %a, %b
  %both = vector.from_elements %ceil, %floor : vector<2xindex>
  %signed = arith.index_cast %both : vector<2xindex> to vector<2xi64>
  vector.print %signed : vector<2xi64>
  return
}

func.func @trips(%from: i32, %to: i32, %step: i32) {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %trips = scf.for %i = %from to %to step %step iter_args(%so_far = %none) -> i32 : i32 {
    %more = arith.addi %so_far, %one : i32
    scf.yield %more : i32
  }
  vector.print %trips : i32
  return
}

func.func @odd_width(%a: i7, %b: i7) {
  %low, %high = arith.mulsi_extended %a, %b : i7
  %same, %unsigned_high = arith.mului_extended %a, %b : i7
  %sum, %carry = arith.addui_extended %a, %b : i7, i1
  %carried = arith.extui %carry : i1 to i7
  %size = math.absi %a : i7
  %none = arith.xori %a, %a : i7
  %zeros = math.ctlz %none : i7
  %all = vector.from_elements %low, %high, %unsigned_high, %sum, %carried, %size, %zeros : vector<7xi7>
  vector.print %all : vector<7xi7>
  return
}

func.func @powers(%bases: vector<5xi32>, %exponents: vector<5xi32>) {
  %all = math.ipowi %bases, %exponents : vector<5xi32>
  vector.print %all : vector<5xi32>
  %base = vector.extract %bases[0] : i32 from vector<5xi32>
  %exponent = vector.extract %exponents[0] : i32 from vector<5xi32>
  %one = math.ipowi %base, %exponent : i32
  vector.print %one : i32
  return
}

func.func @wide(%a: i128) {
  vector.print %a : i128
  return
}

func.func @main() {
  %least = arith.constant -2147483648 : i32
  %three = arith.constant 3 : i32
  %minus_three = arith.constant -3 : i32
  %zero = arith.constant 0 : i32
  // prints: ( -715827882, -715827883, 715827883 )
  call @divisions(%least, %three) : (i32, i32) -> ()
  // prints: ( 715827883, 715827882, 1 )
  call @divisions(%least, %minus_three) : (i32, i32) -> ()
  // prints: ( 0, -1, 1 )
  call @divisions(%three, %least) : (i32, i32) -> ()
  // prints: ( 0, 0, 0 )
  call @divisions(%zero, %minus_three) : (i32, i32) -> ()

  %least_index = arith.constant -9223372036854775808 : index
  %seven = arith.constant 7 : index
  // prints: ( -1317624576693539401, -1317624576693539402 )
  call @index_divisions(%least_index, %seven) : (index, index) -> ()

  %greatest = arith.constant 2147483647 : i32
  %billion = arith.constant 1000000000 : i32
  // The step after the last trip would wrap around.
  // prints: 3
  call @trips(%zero, %greatest, %billion) : (i32, i32, i32) -> ()

  %a = arith.constant -64 : i7
  %b = arith.constant -3 : i7
  // prints: ( -64, 1, 62, 61, 1, -64, 7 )
  call @odd_width(%a, %b) : (i7, i7) -> ()

  %bases = arith.constant dense<[-3, -1, 1, 2, 0]> : vector<5xi32>
  %exponents = arith.constant dense<[5, -3, -8, -1, 0]> : vector<5xi32>
  // prints: ( -243, -1, 1, 0, 1 )
  // prints: -243
  call @powers(%bases, %exponents) : (vector<5xi32>, vector<5xi32>) -> ()

  %least_wide = arith.constant -170141183460469231731687303715884105728 : i128
  // prints: -170141183460469231731687303715884105728
  call @wide(%least_wide) : (i128) -> ()
  return
}
