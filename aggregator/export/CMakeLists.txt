qaas_library(qaas_export . qaas_common qaas_proto fmt::fmt)
