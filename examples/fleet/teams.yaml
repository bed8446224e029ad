# Organisation, then team. A team needs a url, and may set what local.defaults in main.tf lists.
production:
  search:
    url: https://search.example.com/sursa
    events: [card.published, card.updated, card.archived]
  audit:
    url: https://audit.example.com/sursa
    payload: thin
    overlap_hours: 72
staging:
  search:
    url: https://search.staging.example.com/sursa
