"""Prints right kernels whose one branch depends on a long chain of like steps."""

STEPS = [
    """%x{next} = scf.for %i = %x{this} to %end step %c64 iter_args(%at = %x{this}) -> index {{
  %sum = arith.addi %at, %c64 : index
  scf.yield %sum : index
}}""",
    "%x{next} = arith.addi %x{this}, %end : index",
    """%y{this} = arith.addi %x{this}, %end : index
%x{next} = arith.remui %y{this}, %c64 : index""",
]

for step in STEPS:
    print("""
// -----
func.func @chain(%w: !warp.lanes<all>, %n: index {warp.uniform}) {
%c64 = arith.constant 64 : index
%end = arith.muli %n, %c64 : index
%x0 = arith.addi %n, %n : index""")
    for i in range(20000):
        print(step.format(this=i, next=i + 1))
    print("""%p = arith.cmpi ult, %x20000, %end : index
scf.if %p {
  warp.sync %w : !warp.lanes<all>
}
return
}""")
