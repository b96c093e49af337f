# Writes the page FROM as the C++ source TO, which defines HEADER's FUNCTION. One string literal
# compiles at once, and ccache sees its content, which it would not with .incbin.
file(READ ${FROM} page)
file(WRITE ${TO} "#include \"${HEADER}\"

std::string_view qaas::${FUNCTION}() { return R\"qaas_page(${page})qaas_page\"; }
")
