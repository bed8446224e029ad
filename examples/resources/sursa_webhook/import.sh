# By id
terraform import sursa_webhook.search 1001

# By URL, if only one webhook has it
terraform import sursa_webhook.search https://hooks.example.com/sursa
