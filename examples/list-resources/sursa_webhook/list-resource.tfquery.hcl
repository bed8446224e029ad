list "sursa_webhook" "all" {
  provider         = sursa
  include_resource = true
  limit            = 10000 # Terraform's default is 100
}
