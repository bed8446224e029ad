//go:build integration

package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// store is a running secret store.
type store interface {
	// connect gives a project the store's provider, and full rights.
	connect(p *project)
	// allowWrites changes those rights.
	allowWrites(p *project, areAllowed bool)
	// read returns the secret under a name, as a receiver would.
	read(name string) (string, error)
}

// ask decodes the reply to a request into a value.
func ask[Reply any](method, address string, header http.Header, body string) (reply Reply, err error) {
	request, err := http.NewRequestWithContext(context.Background(), method, address, strings.NewReader(body))
	if err != nil {
		return reply, err
	}
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return reply, fmt.Errorf("%s %s answered %s", method, address, response.Status)
	}
	if response.StatusCode == http.StatusNoContent {
		return reply, nil
	}
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply, err
}

type vault struct{ address, readOnlyToken string }

const rootToken = "root-token"

var asRoot = http.Header{"X-Vault-Token": {rootToken}}

func startVault(t *testing.T) store {
	address, _ := freeAddress(t)
	v := &vault{address: "http://" + address}
	server := program(t, tool(t, "vault"), "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+rootToken, "-dev-listen-address="+address)
	serve(t, server, func() bool {
		_, err := ask[struct{}]("GET", v.address+"/v1/secret/config", asRoot, "")
		return err == nil
	})

	const policy = `path "secret/*" { capabilities = ["read"] }
path "auth/token/create" { capabilities = ["update"] }`
	_, err := ask[struct{}]("PUT", v.address+"/v1/sys/policy/read-only", asRoot, fmt.Sprintf(`{"policy": %q}`, policy))
	require.NoError(t, err)
	created, err := ask[struct {
		Auth struct {
			Token string `json:"client_token"`
		}
	}]("POST", v.address+"/v1/auth/token/create", asRoot, `{"policies": ["read-only"]}`)
	require.NoError(t, err)
	v.readOnlyToken = created.Auth.Token
	return v
}

func (v *vault) connect(p *project) {
	p.install("vault")
	p.Setenv("VAULT_ADDR", v.address)
	v.allowWrites(p, true)
}

func (v *vault) allowWrites(p *project, areAllowed bool) {
	if areAllowed {
		p.Setenv("VAULT_TOKEN", rootToken)
	} else {
		p.Setenv("VAULT_TOKEN", v.readOnlyToken)
	}
}

func (v *vault) read(name string) (string, error) {
	found, err := ask[struct {
		Data struct{ Data struct{ Secret string } }
	}]("GET", v.address+"/v1/secret/data/"+name, asRoot, "")
	return found.Data.Data.Secret, err
}

// secretsManager is moto, behind a proxy that can deny a write as IAM would.
type secretsManager struct {
	address  string
	isDenied atomic.Bool
}

func startSecretsManager(t *testing.T) store {
	address, port := freeAddress(t)
	serve(t, program(t, tool(t, "moto"), "--host", "127.0.0.1", "--port", port), func() bool {
		_, err := ask[struct{}]("POST", "http://"+address, awsCall("ListSecrets"), "{}")
		return err == nil
	})
	s := &secretsManager{}
	moto := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.isDenied.Load() && r.Header.Get("X-Amz-Target") == "secretsmanager.PutSecretValue" {
			http.Error(w, `{"__type": "AccessDeniedException", "Message": "permission denied"}`, http.StatusBadRequest)
			return
		}
		moto.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	s.address = front.URL
	return s
}

// awsCall needs no true signature. Moto takes only the region and the service from it.
func awsCall(action string) http.Header {
	return http.Header{
		"Authorization": {"AWS4-HMAC-SHA256 Credential=made-up/20270101/eu-west-1/secretsmanager/aws4_request"},
		"Content-Type":  {"application/x-amz-json-1.1"},
		"X-Amz-Target":  {"secretsmanager." + action},
	}
}

func (s *secretsManager) connect(p *project) {
	p.install("aws")
	p.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	p.Write("aws.tf", fmt.Sprintf(`
provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "made-up"
  secret_key                  = "made-up"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  endpoints {
    secretsmanager = %q
  }
}`, s.address))
}

func (s *secretsManager) allowWrites(_ *project, areAllowed bool) { s.isDenied.Store(!areAllowed) }

func (s *secretsManager) read(name string) (string, error) {
	found, err := ask[struct{ SecretString string }]("POST", s.address, awsCall("GetSecretValue"), fmt.Sprintf(`{"SecretId": %q}`, name))
	return found.SecretString, err
}
