qaas_library(qaas_dashboard . qaas_tls qaas_export)
