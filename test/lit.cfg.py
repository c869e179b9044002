# ruff: noqa: F821 (lit provides `config`)
import os

import lit.formats

config.name = "warp"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.warp_binary_dir, "test")

tool_dirs = [os.path.join(config.warp_binary_dir, "bin"), config.llvm_tools_dir]
config.environment["PATH"] = os.pathsep.join([*tool_dirs, os.environ["PATH"]])
for name in ("CUDA_HOME", "ROCM_PATH"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

config.substitutions.append(("%python", config.python))
config.substitutions.append(("%root", config.warp_source_dir))
