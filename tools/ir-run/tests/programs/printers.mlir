func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI16(memref<*xi16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefC64(memref<*xcomplex<f64>>)
func.func private @printMemref1dF64(memref<?xf64>) attributes {llvm.emit_c_interface}
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("%5d|%-6.2f|%s|%%|%*lx\0A\00")
llvm.mlir.global internal constant @word("word\00")
memref.global "private" @cube : memref<2x2x3xf32> = dense<[[[1., 2.5, 3.], [4., 5., 6.]], [[7., 8., 9.], [1.0e10, -0., 0x7F800000]]]>
memref.global "private" @one : memref<i16> = dense<-7>
memref.global "private" @pairs : memref<2xcomplex<f64>> = dense<[(1., 2.), (-3., 0.25)]>
memref.global "private" @row : memref<3xf64> = dense<0.1>

func.func @main() {
  %cube = memref.get_global @cube : memref<2x2x3xf32>
  %part = memref.subview %cube[0, 0, 1] [2, 2, 2] [1, 1, 1] : memref<2x2x3xf32> to memref<2x2x2xf32, strided<[6, 3, 1], offset: 1>>
  %0 = memref.cast %part : memref<2x2x2xf32, strided<[6, 3, 1], offset: 1>> to memref<*xf32>
  call @printMemrefF32(%0) : (memref<*xf32>) -> ()
  %one = memref.get_global @one : memref<i16>
  %1 = memref.cast %one : memref<i16> to memref<*xi16>
  call @printMemrefI16(%1) : (memref<*xi16>) -> ()
  %pairs = memref.get_global @pairs : memref<2xcomplex<f64>>
  %2 = memref.cast %pairs : memref<2xcomplex<f64>> to memref<*xcomplex<f64>>
  call @printMemrefC64(%2) : (memref<*xcomplex<f64>>) -> ()
  %row = memref.get_global @row : memref<3xf64>
  %3 = memref.cast %row : memref<3xf64> to memref<?xf64>
  call @printMemref1dF64(%3) : (memref<?xf64>) -> ()

  %format = llvm.mlir.addressof @format : !llvm.ptr
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %n = arith.constant -42 : i32
  %width = arith.constant 6 : i32
  %x = arith.constant 2.125 : f64
  %bits = arith.constant 48879 : i64
  %4 = llvm.call @printf(%format, %n, %x, %word, %width, %bits) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, i32, f64, !llvm.ptr, i32, i64) -> i32
  %halves = arith.constant dense<[[0.5, 1.5], [3., 65504.]]> : vector<2x2xf16>
  vector.print %halves : vector<2x2xf16>
  return
}
