# Each unit keeps its state in PostgreSQL, at PG_CONN_STR. Any other backend does as well.
remote_state {
  backend  = "pg"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { schema_name = "sursa_${path_relative_to_include()}" }
}
