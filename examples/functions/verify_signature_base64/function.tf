# Was this request, from the receiver's log, really signed with this secret?
output "are_bytes_genuine" {
  value = provider::sursa::verify_signature_base64(
    ["whsec_AN5s3pr7WaExcCfGYxUcJ_h1Hlpma5-Ei0pSumza-78"],
    {
      "webhook-id"        = "evt_00000000000000000000000000000001"
      "webhook-timestamp" = "1800000000"
      "webhook-signature" = "v1,Xckz46bW2+recR6zewbRgZRNI33rmggkVhZiuQau5uY="
    },
    "eyJpZCI6ImV2dF8wMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMSIsInR5cGUiOiJjYXJkLnB1Ymxpc2hlZCJ9", # or filebase64("body.json")
    "2027-01-15T08:00:02Z",                                                                         # when it arrived
  )
}
