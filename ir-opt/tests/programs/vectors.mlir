memref.global "private" constant @numbers : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" constant @flags : memref<4xi1> = dense<[true, false, true, true]>
memref.global "private" constant @odd : memref<3xi24> = dense<[-1, 2, -3]>

func.func @transfers(%m: memref<?x?xi32>, %one: index) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %past_the_end = vector.transfer_read %m[%one, %one], %pad : memref<?x?xi32>, vector<2x3xi32>
  // prints: ( ( 5, 6, -1 ), ( -1, -1, -1 ) )
  vector.print %past_the_end : vector<2x3xi32>

  // The mask is in the order of the memref, not of the vector.
  %mask = vector.create_mask %one, %one : vector<2x3xi1>
  %turned = vector.transfer_read %m[%c0, %c0], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<?x?xi32>, vector<3x2xi32>
  // prints: ( ( 1, -1 ), ( -1, -1 ), ( -1, -1 ) )
  vector.print %turned : vector<3x2xi32>

  %columns = vector.transfer_read %m[%c0, %one], %pad
    {permutation_map = affine_map<(i, j) -> (i, 0)>, in_bounds = [false, true]} : memref<?x?xi32>, vector<3x2xi32>
  // prints: ( ( 2, 2 ), ( 5, 5 ), ( -1, -1 ) )
  vector.print %columns : vector<3x2xi32>

  // Enough rows for `convert-vector-to-scf` to make loops.
  %tall = vector.transfer_read %m[%c0, %c0], %pad : memref<?x?xi32>, vector<20x3xi32>
  %buffer = memref.alloca() : memref<3x2xi32>
  vector.transfer_write %tall, %buffer[%c0, %c0] : vector<20x3xi32>, memref<3x2xi32>
  %written = vector.load %buffer[%c0, %c0] : memref<3x2xi32>, vector<3x2xi32>
  // prints: ( ( 1, 2 ), ( 4, 5 ), ( -1, -1 ) )
  vector.print %written : vector<3x2xi32>
  return
}

// In a memref, each element takes whole bytes, and rows have no padding.
func.func @layouts() {
  %c0 = arith.constant 0 : index
  %flags = memref.get_global @flags : memref<4xi1>
  %bits = vector.load %flags[%c0] : memref<4xi1>, vector<4xi1>
  // prints: ( 1, 0, 1, 1 )
  vector.print %bits : vector<4xi1>
  %odd = memref.get_global @odd : memref<3xi24>
  %triples = vector.load %odd[%c0] : memref<3xi24>, vector<3xi24>
  // prints: ( -1, 2, -3 )
  vector.print %triples : vector<3xi24>
  %numbers = memref.get_global @numbers : memref<2x3xi32>
  %as_one = vector.type_cast %numbers : memref<2x3xi32> to memref<vector<2x3xi32>>
  %whole = memref.load %as_one[] : memref<vector<2x3xi32>>
  // prints: ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
  vector.print %whole : vector<2x3xi32>
  return
}

func.func @computations(%v: vector<2x3xi8>, %one: index, %huge: index) {
  %zero = arith.constant dense<0> : vector<2x2xi32>
  %products = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %v, %v, %zero : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  // prints: ( ( 10005, -404 ), ( -404, 77 ) )
  vector.print %products : vector<2x2xi32>

  // A bound past 32 bits does not wrap around.
  %mask = vector.create_mask %one, %huge : vector<2x3xi1>
  %least = arith.constant dense<-128> : vector<2xi8>
  %greatest = vector.mask %mask {
    vector.multi_reduction <maxsi>, %v, %least [1] : vector<2x3xi8> to vector<2xi8>
  } : vector<2x3xi1> -> vector<2xi8>
  // prints: ( 2, -128 )
  vector.print %greatest : vector<2xi8>

  %start = arith.constant dense<10> : vector<2xi8>
  %sums, %last = vector.scan <add>, %v, %start {inclusive = false, reduction_dim = 1 : i64} : vector<2x3xi8>, vector<2xi8>
  // prints: ( ( 10, -90, -88 ), ( 10, 14, 9 ) )
  vector.print %sums : vector<2x3xi8>

  %row = vector.extract %v[%one] : vector<3xi8> from vector<2x3xi8>
  %element = vector.extract %row[2] : i8 from vector<3xi8>
  %changed = vector.insert %element, %v[%one, %one] : i8 into vector<2x3xi8>
  %turned = vector.transpose %changed, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  // prints: ( ( -100, 4 ), ( 2, -6 ), ( -1, -6 ) )
  vector.print %turned : vector<3x2xi8>
  return
}

func.func @main() {
  %numbers = memref.get_global @numbers : memref<2x3xi32>
  %m = memref.cast %numbers : memref<2x3xi32> to memref<?x?xi32>
  %one = arith.constant 1 : index
  %huge = arith.constant 4294967297 : index
  %v = arith.constant dense<[[-100, 2, -1], [4, -5, -6]]> : vector<2x3xi8>
  call @transfers(%m, %one) : (memref<?x?xi32>, index) -> ()
  call @layouts() : () -> ()
  call @computations(%v, %one, %huge) : (vector<2x3xi8>, index, index) -> ()
  return
}
