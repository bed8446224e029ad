# Organisation, then team. A team needs a url, and may set what local.defaults in main.tf lists.
production:
  search:
    url: https://search.example.com/sursa
    store_entry: search/sursa-webhook
    events: [card.published, card.updated, card.archived]
  audit:
    url: https://audit.example.com/sursa
    store_entry: audit/sursa-webhook
    payload: thin
    overlap_hours: 168
staging:
  search:
    url: https://search.staging.example.com/sursa
    store_entry: search-staging/sursa-webhook
