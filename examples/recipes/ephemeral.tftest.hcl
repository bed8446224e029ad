mock_provider "aws" {}

# A key pair that is made for this test, and protects nothing.
variables {
  age_recipient = "age18rjwkc7jakcqu754jud8xywfell4edgydqthuywed399dazheepqxgcjhf"
  age_identity  = "AGE-SECRET-KEY-1VWKJD457V4ZPA24PGRZKSE4M47Y8HKXQTU59VLM6K6X425GJ33MSGAND52"
}

override_resource {
  target = sursa_webhook.search
}

override_resource {
  target = sursa_webhook_secret_confirmation.search
}

override_resource {
  target = sursa_webhook_secret_revocation.search
}

override_resource {
  target = sursa_webhook_secret_rotation.search
  values = {
    version    = 1
    rotated_at = "2027-01-01T00:00:00Z"
    # From: printf whsec_… | age --armor --recipient age1…
    encrypted_secret = <<-END
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBtZjFtSW9YRFJlQzRXYVJG
      S1FMdjdSSkR5WTFUcGpIeWFYcjhmQTd3bUZBCjNtNjhtQVU0a201dFMxTnFJQjh6
      aE05RFp4QUxzTXBhbkxZLy9LbTdoRzAKLS0tIDliWmZ6YTVGbXU3ejUyL2JEZjZ6
      Sk0wVWFveXhtWSsreU5iaytsM2x0ZzgKxD8lbe7z/vZ5CPPImvNuqIXpA6Cfofsb
      TNFC44kicL+biVaHdWmSTk5aU9izCbaGKfiUJGwZtKa8lLGFzOYZFYLgpei0mFAa
      LF0=
      -----END AGE ENCRYPTED FILE-----
    END
  }
}

run "opens_the_secret_without_sursa" {
  assert {
    condition     = aws_secretsmanager_secret_version.receiver.secret_string_wo_version == 1
    error_message = "The store must follow the rotation's version."
  }
}
