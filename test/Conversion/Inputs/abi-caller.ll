@iota = constant [30 x i8] c"\00\01\02\03\04\05\06\07\08\09\0A\0B\0C\0D\0E\0F\10\11\12\13\14\15\16\17\18\19\1A\1B\1C\1D"
@format = constant [10 x i8] c"%d %d %d\0A\00"

declare void @probe(ptr, i64, i64, ptr, i64, i64, ptr)
declare i32 @printf(ptr, ...)

define i32 @main() {
  %out = alloca <3 x i8>
  call void @probe(ptr @iota, i64 2, i64 5, ptr @iota, i64 4, i64 7, ptr %out)
  %bytes = load <3 x i8>, ptr %out
  %ints = zext <3 x i8> %bytes to <3 x i32>
  %a = extractelement <3 x i32> %ints, i32 0
  %b = extractelement <3 x i32> %ints, i32 1
  %c = extractelement <3 x i32> %ints, i32 2
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
