terraform {
  required_providers {
    sursa = { source = "sursa/sursa" }
  }
}

# The key comes from SURSA_API_KEY.
provider "sursa" {}
