resource "sursa_webhook" "w" {
  url          = "https://hooks.example.com/encrypted"
  events       = ["card.published"]
  store_secret = false
}

resource "sursa_webhook_secret_rotation" "r" {
  webhook_id     = sursa_webhook.w.id
  age_recipients = ["age1qgy9ns4tftqtggtyxpfg500xm37ssw4g0h00qtc8epnysygqxe4qkzdzs6"]
}
