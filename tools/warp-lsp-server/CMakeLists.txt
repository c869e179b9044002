# Upstream's server has no hook for more diagnostics, so the linker sends its
# calls of mlir::parseAsmSourceFile to CheckingParser.cpp. Its archive is named
# by file, since the target would bring a second, static MLIR.
set(parser _ZN4mlir18parseAsmSourceFileERKN4llvm9SourceMgrEPNS_5BlockERKNS_12ParserConfigEPNS_14AsmParserStateEPNS_28AsmParserCodeCompleteContextE)
add_warp_tool(warp-lsp-server CheckingParser.cpp warp-lsp-server.cpp
  LINK $<TARGET_FILE:MLIRLspServerLib> WarpPipelines)
target_link_options(warp-lsp-server PRIVATE LINKER:--wrap=${parser})
set_source_files_properties(CheckingParser.cpp PROPERTIES
  COMPILE_DEFINITIONS PARSER_SYMBOL="${parser}")
