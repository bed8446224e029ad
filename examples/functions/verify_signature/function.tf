# Was this request, from the receiver's log, really signed with this secret?
output "is_genuine" {
  value = provider::sursa::verify_signature(
    ["whsec_AN5s3pr7WaExcCfGYxUcJ_h1Hlpma5-Ei0pSumza-78"],
    {
      "webhook-id"        = "evt_00000000000000000000000000000001"
      "webhook-timestamp" = "1800000000"
      "webhook-signature" = "v1,Xckz46bW2+recR6zewbRgZRNI33rmggkVhZiuQau5uY="
    },
    "{\"id\":\"evt_00000000000000000000000000000001\",\"type\":\"card.published\"}",
    "2027-01-15T08:00:02Z", # when it arrived
  )
}
