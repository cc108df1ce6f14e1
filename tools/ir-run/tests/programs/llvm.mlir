llvm.func @printI64(i64)
llvm.func @printNewline()
llvm.func @qsort(!llvm.ptr, i64, i64, !llvm.ptr)
llvm.mlir.global internal @numbers(dense<[5, -1, 3]> : tensor<3xi64>) : !llvm.array<3 x i64>
llvm.mlir.global internal @record() : !llvm.struct<(i8, ptr, i24)> {
  %0 = llvm.mlir.zero : !llvm.struct<(i8, ptr, i24)>
  %show = llvm.mlir.addressof @show : !llvm.ptr
  %tag = llvm.mlir.constant(-2 : i24) : i24
  %1 = llvm.insertvalue %show, %0[1] : !llvm.struct<(i8, ptr, i24)>
  %2 = llvm.insertvalue %tag, %1[2] : !llvm.struct<(i8, ptr, i24)>
  llvm.return %2 : !llvm.struct<(i8, ptr, i24)>
}

llvm.func @show(%n: i64) {
  llvm.call @printI64(%n) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @order(%p: !llvm.ptr, %q: !llvm.ptr) -> i32 {
  %a = llvm.load %p : !llvm.ptr -> i64
  %b = llvm.load %q : !llvm.ptr -> i64
  %order = llvm.intr.scmp(%a, %b) : (i64, i64) -> i32
  llvm.return %order : i32
}

llvm.func @main() {
  %record = llvm.mlir.addressof @record : !llvm.ptr
  %whole = llvm.load %record : !llvm.ptr -> !llvm.struct<(i8, ptr, i24)>
  %show = llvm.extractvalue %whole[1] : !llvm.struct<(i8, ptr, i24)>
  %tag = llvm.extractvalue %whole[2] : !llvm.struct<(i8, ptr, i24)>
  %wide = llvm.sext %tag : i24 to i64
  llvm.call %show(%wide) : !llvm.ptr, (i64) -> ()

  %numbers = llvm.mlir.addressof @numbers : !llvm.ptr
  %order = llvm.mlir.addressof @order : !llvm.ptr
  %three = llvm.mlir.constant(3 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  llvm.call @qsort(%numbers, %three, %eight, %order) : (!llvm.ptr, i64, i64, !llvm.ptr) -> ()
  %second = llvm.getelementptr %numbers[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i64>
  %former = llvm.atomicrmw nand %second, %three monotonic : !llvm.ptr, i64
  llvm.call @show(%former) : (i64) -> ()
  %pair = llvm.cmpxchg %second, %three, %eight monotonic monotonic : !llvm.ptr, i64
  %found = llvm.extractvalue %pair[0] : !llvm.struct<(i64, i1)>
  llvm.call @show(%found) : (i64) -> ()

  %bits = llvm.mlir.constant(dense<[true, false, true, true, false, false, false, false, true]> : vector<9xi1>) : vector<9xi1>
  %packed = llvm.bitcast %bits : vector<9xi1> to i9
  %turned = llvm.intr.bitreverse(%packed) : (i9) -> i9
  %funnel = llvm.intr.fshl(%turned, %packed, %packed) : (i9, i9, i9) -> i9
  %checked = "llvm.intr.smul.with.overflow"(%funnel, %turned) : (i9, i9) -> !llvm.struct<(i9, i1)>
  %product = llvm.extractvalue %checked[0] : !llvm.struct<(i9, i1)>
  %overflows = llvm.extractvalue %checked[1] : !llvm.struct<(i9, i1)>
  %0 = llvm.zext %product : i9 to i64
  %1 = llvm.zext %overflows : i1 to i64
  %2 = llvm.call_intrinsic "llvm.uadd.sat.i64"(%wide, %three) : (i64, i64) -> i64
  llvm.call @show(%0) : (i64) -> ()
  llvm.call @show(%2) : (i64) -> ()
  llvm.switch %1 : i64, ^done(%three : i64) [1: ^done(%eight : i64)]
^done(%chosen: i64):
  llvm.call @show(%chosen) : (i64) -> ()
  llvm.return
}
