qaas_library(qaas_dashboard . qaas_tls qaas_export OpenSSL::SSL Threads::Threads)
qaas_embed_page(qaas_dashboard dashboard controller/dashboard/page.h DashboardPage)
