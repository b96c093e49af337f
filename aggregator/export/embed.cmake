# Writes the page FROM as the C++ source TO. One string literal compiles at once, and ccache sees
# its content, which it would not with .incbin.
file(READ ${FROM} page)
file(WRITE ${TO} "#include \"aggregator/export/page_template.h\"

std::string_view qaas::PageTemplate() { return R\"qaas_page(${page})qaas_page\"; }
")
