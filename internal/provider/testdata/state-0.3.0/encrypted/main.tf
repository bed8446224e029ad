resource "sursa_webhook" "w" {
  url          = "https://hooks.example.com/sursa"
  events       = ["card.published"]
  store_secret = false
}

resource "sursa_webhook_secret_rotation" "r" {
  webhook_id     = sursa_webhook.w.id
  age_recipients = ["age1ckgrpfkvyd4wwd7wmljqxdlnkpx0dts54h0ky7pyn76ragsaupuqvr2kp5"]
}
