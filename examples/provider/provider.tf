terraform {
  required_providers {
    sursa = { source = "sursa/sursa", version = "~> 0.4.0" }
  }
}

# The key comes from SURSA_API_KEY.
provider "sursa" {}
