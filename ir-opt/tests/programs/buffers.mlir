!any = memref<?x?xi32, strided<[?, ?], offset: ?>>

memref.global "private" constant @numbers : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

// Prints the elements on one line, each with a comma after it.
func.func @show(%m: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !any
  %columns = memref.dim %m, %c1 : !any
  scf.forall (%i, %j) in (%rows, %columns) {
    %element = memref.load %m[%i, %j] : !any
    vector.print %element : i32 punctuation <comma>
  }
  vector.print str "end\n"
  return
}

func.func @views(%m: memref<3x4xi32>, %one: index, %minus_one: index) {
  %corner = memref.subview %m[%one, %one] [2, 2] [1, 2] : memref<3x4xi32> to memref<2x2xi32, strided<[4, 2], offset: ?>>
  %turned = memref.transpose %corner (i, j) -> (j, i)
    : memref<2x2xi32, strided<[4, 2], offset: ?>> to memref<2x2xi32, strided<[2, 4], offset: ?>>
  %copy = memref.alloc() : memref<2x2xi32>
  memref.copy %turned, %copy : memref<2x2xi32, strided<[2, 4], offset: ?>> to memref<2x2xi32>
  %copied = memref.cast %copy : memref<2x2xi32> to !any
  // prints: 5, 9, 7, 11, end
  call @show(%copied) : (!any) -> ()
  memref.dealloc %copy : memref<2x2xi32>

  %backwards = memref.subview %m[2, 3] [2, 2] [%minus_one, %minus_one]
    : memref<3x4xi32> to memref<2x2xi32, strided<[?, ?], offset: 11>>
  %reversed = memref.cast %backwards : memref<2x2xi32, strided<[?, ?], offset: 11>> to !any
  // prints: 11, 10, 7, 6, end
  call @show(%reversed) : (!any) -> ()

  // The last extent turns out to be 1, so the merged dimension has the stride of the first.
  %column = memref.subview %m[0, 2] [3, %one] [1, 1] : memref<3x4xi32> to memref<3x?xi32, strided<[4, 1], offset: 2>>
  %unknown = memref.cast %column : memref<3x?xi32, strided<[4, 1], offset: 2>> to !any
  %merged = memref.collapse_shape %unknown [[0, 1]] : !any into memref<?xi32, strided<[?], offset: ?>>
  %three = arith.constant 3 : index
  %row = memref.expand_shape %merged [[0, 1]] output_shape [%one, %three]
    : memref<?xi32, strided<[?], offset: ?>> into !any
  // prints: 2, 6, 10, end
  call @show(%row) : (!any) -> ()
  return
}

func.func @empty(%zero: index) {
  %a = memref.alloc(%zero) {alignment = 256} : memref<2x?xi32>
  %b = memref.alloca() : memref<2x0xi32>
  memref.copy %a, %b : memref<2x?xi32> to memref<2x0xi32>
  %nothing = memref.cast %a : memref<2x?xi32> to !any
  // prints: end
  call @show(%nothing) : (!any) -> ()
  %address = memref.extract_aligned_pointer_as_index %a : memref<2x?xi32> -> index
  %c256 = arith.constant 256 : index
  %misalignment = arith.remui %address, %c256 : index
  // prints: 0
  vector.print %misalignment : index
  memref.dealloc %a : memref<2x?xi32>
  return
}

func.func @reshaped(%m: memref<3x4xi32>, %rank: index) -> (memref<*xi32>, index) {
  %shape = memref.alloca(%rank) : memref<?xi16>
  %extents = arith.constant dense<[2, 6]> : vector<2xi16>
  %c0 = arith.constant 0 : index
  vector.store %extents, %shape[%c0] : memref<?xi16>, vector<2xi16>
  %unranked = memref.reshape %m(%shape) : (memref<3x4xi32>, memref<?xi16>) -> memref<*xi32>
  %found = memref.rank %unranked : memref<*xi32>
  return %unranked, %found : memref<*xi32>, index
}

func.func @unranked(%m: memref<3x4xi32>, %two: index) {
  %c1 = arith.constant 1 : index
  %unranked, %rank = call @reshaped(%m, %two) : (memref<3x4xi32>, index) -> (memref<*xi32>, index)
  %columns = memref.dim %unranked, %c1 : memref<*xi32>
  %ranked = memref.cast %unranked : memref<*xi32> to memref<?x?xi32>
  %element = memref.load %ranked[%c1, %c1] : memref<?x?xi32>
  // prints: 2, 6, 7
  vector.print %rank : index punctuation <comma>
  vector.print %columns : index punctuation <comma>
  vector.print %element : i32
  return
}

func.func @updates(%size: index) {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3.0 : f32
  %small = memref.alloc() : memref<1xf32>
  memref.store %three, %small[%c0] : memref<1xf32>
  %m = memref.realloc %small(%size) : memref<1xf32> to memref<?xf32>
  %first = memref.atomic_rmw mulf %three, %m[%c0] : (f32, memref<?xf32>) -> f32
  %second = memref.generic_atomic_rmw %m[%c0] : memref<?xf32> {
  ^bb0(%current: f32):
    %is_large = arith.cmpf ogt, %current, %three : f32
    %new = scf.if %is_large -> f32 {
      %negated = arith.negf %current : f32
      scf.yield %negated : f32
    } else {
      scf.yield %current : f32
    }
    memref.atomic_yield %new : f32
  }
  %third = memref.load %m[%c0] : memref<?xf32>
  %all = vector.from_elements %first, %second, %third : vector<3xf32>
  // prints: ( 3, 9, -9 )
  vector.print %all : vector<3xf32>
  memref.dealloc %m : memref<?xf32>
  return
}

func.func @rank_of(%m: memref<*xi32>) -> index {
  %rank = memref.rank %m : memref<*xi32>
  return %rank : index
}

// Each trip takes stack memory. Unless it gives that back, the stack overflows.
func.func @many_trips(%size: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 1000000 : index
  %total = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %c0) -> index {
    %buffer = memref.alloca(%size) : memref<?xi32>
    %rank = memref.alloca_scope -> index {
      %is_first = arith.cmpi eq, %i, %c0 : index
      %counted = scf.if %is_first -> index {
        scf.yield %c0 : index
      } else {
        %unranked = memref.cast %buffer : memref<?xi32> to memref<*xi32>
        %found = func.call @rank_of(%unranked) : (memref<*xi32>) -> index
        scf.yield %found : index
      }
      memref.alloca_scope.return %counted : index
    }
    %next = arith.addi %sum, %rank : index
    scf.yield %next : index
  }
  scf.for %i = %c0 to %trips step %c1 {
    %unused = memref.alloca(%i) : memref<?xi32>
  }
  // prints: 999999
  vector.print %total : index
  return
}

func.func @main() {
  %m = memref.get_global @numbers : memref<3x4xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %minus_one = arith.constant -1 : index
  call @views(%m, %c1, %minus_one) : (memref<3x4xi32>, index, index) -> ()
  call @empty(%c0) : (index) -> ()
  call @unranked(%m, %c2) : (memref<3x4xi32>, index) -> ()
  call @updates(%c64) : (index) -> ()
  call @many_trips(%c64) : (index) -> ()
  return
}
