// Package signature is the provider's functions, which sign and verify deliveries without calling Sursa.
package signature

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// pure is a function whose result depends on its arguments alone.
type pure[Result any] struct {
	name       string
	definition function.Definition
	run        func(context.Context, function.ArgumentsData) (Result, *function.FuncError)
}

func (f pure[Result]) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = f.name
}

func (f pure[Result]) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = f.definition
}

func (f pure[Result]) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var result Result
	result, resp.Error = f.run(ctx, req.Arguments)
	if resp.Error == nil {
		resp.Error = resp.Result.Set(ctx, result)
	}
}

var (
	secretsParameter = function.ListParameter{
		Name: "secrets", ElementType: types.StringType,
		MarkdownDescription: "Signing secrets. Null elements are skipped, so `previous_secret` can always be listed.",
	}
	bodyParameter = function.StringParameter{Name: "body", MarkdownDescription: "The request's exact body."}
)

// NewStandardSecret returns the standard_secret function.
func NewStandardSecret() function.Function {
	return pure[string]{name: "standard_secret", run: standardSecret, definition: function.Definition{
		Summary: "Respells a secret for Standard Webhooks libraries",
		MarkdownDescription: "Sursa writes secrets in URL-safe base64 without padding, which the Standard Webhooks libraries for Go and JavaScript refuse, and the one for Python misreads. " +
			"This returns the same key in the spelling that they take. The result is not valid for checking `X-KB-Signature`.",
		Parameters: []function.Parameter{function.StringParameter{Name: "secret", MarkdownDescription: "A signing secret."}},
		Return:     function.StringReturn{},
	}}
}

func standardSecret(ctx context.Context, arguments function.ArgumentsData) (string, *function.FuncError) {
	var secret string
	if err := arguments.Get(ctx, &secret); err != nil {
		return "", err
	}
	respelled, err := verify.StandardSecret(secret)
	return respelled, argumentError(0, err)
}

// NewSign returns the sign function.
func NewSign() function.Function {
	return pure[map[string]string]{name: "sign", run: sign, definition: function.Definition{
		Summary: "Signs a body as Sursa does",
		MarkdownDescription: "Returns the headers `webhook-id`, `webhook-timestamp`, `webhook-signature` and `x-kb-signature`, " +
			"with one signature per secret. Use it to send a receiver a request of your own.",
		Parameters: []function.Parameter{
			secretsParameter,
			function.StringParameter{Name: "id", MarkdownDescription: "The event's id."},
			function.StringParameter{Name: "timestamp", MarkdownDescription: "The time of signing, in RFC 3339."},
			bodyParameter,
		},
		Return: function.MapReturn{ElementType: types.StringType},
	}}
}

func sign(ctx context.Context, arguments function.ArgumentsData) (map[string]string, *function.FuncError) {
	var secrets types.List
	var id, timestamp, body string
	if err := arguments.Get(ctx, &secrets, &id, &timestamp, &body); err != nil {
		return nil, err
	}
	keyring, at, err := keyringAndTime(secrets, timestamp, 2)
	if err != nil {
		return nil, err
	}
	if len(strings.Fields(id)) != 1 {
		return nil, function.NewArgumentFuncError(1, "the id must be one word, since it becomes a header")
	}
	headers := map[string]string{}
	for name, values := range keyring.Sign(strings.TrimSpace(id), at, []byte(body)) {
		headers[strings.ToLower(name)] = values[0]
	}
	return headers, nil
}

// NewVerify returns the verify_signature function.
func NewVerify() function.Function {
	asText := func(body string) ([]byte, error) { return []byte(body), nil }
	return newVerifier("verify_signature", "Checks a delivery's signature",
		"Terraform rewrites every string to Unicode NFC, which can change a body: for a saved one, use `verify_signature_base64`.",
		bodyParameter, asText)
}

// NewVerifyBase64 returns the verify_signature_base64 function.
func NewVerifyBase64() function.Function {
	return newVerifier("verify_signature_base64", "Checks the signature of a delivery whose body is in base64",
		"The body keeps its very bytes this way, whereas Terraform rewrites every string to Unicode NFC.",
		function.StringParameter{Name: "body_base64", MarkdownDescription: "The request's body in base64, as from `filebase64`."}, decodeBody)
}

var toStandardAlphabet = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "", "\t", "")

func decodeBody(encoded string) ([]byte, error) {
	body, err := base64.RawStdEncoding.DecodeString(toStandardAlphabet.Replace(encoded))
	if err != nil {
		return nil, errors.New("the body is not base64")
	}
	return body, nil
}

type bodyDecoder func(body string) ([]byte, error)

func newVerifier(name, summary, note string, body function.Parameter, decode bodyDecoder) function.Function {
	return pure[bool]{name: name, run: decode.andVerify, definition: function.Definition{
		Summary: summary,
		MarkdownDescription: "Returns true if a signature in either format matches one of the secrets, " +
			"and its timestamp is within 5 minutes of `now`. A malformed secret is an error. " + note,
		Parameters: []function.Parameter{
			secretsParameter,
			function.MapParameter{Name: "headers", ElementType: types.StringType, MarkdownDescription: "The request's headers, in any letter case."},
			body,
			function.StringParameter{Name: "now", MarkdownDescription: "The time to judge the timestamp by, in RFC 3339."},
		},
		Return: function.BoolReturn{},
	}}
}

func (decode bodyDecoder) andVerify(ctx context.Context, arguments function.ArgumentsData) (bool, *function.FuncError) {
	var secrets types.List
	var headers map[string]types.String
	var givenBody, now string
	if err := arguments.Get(ctx, &secrets, &headers, &givenBody, &now); err != nil {
		return false, err
	}
	body, decodeErr := decode(givenBody)
	if decodeErr != nil {
		return false, argumentError(2, decodeErr)
	}
	keyring, at, err := keyringAndTime(secrets, now, 3)
	if err != nil {
		return false, err
	}
	header := http.Header{}
	for name, value := range headers {
		header.Add(strings.TrimSpace(name), value.ValueString())
	}
	return keyring.Verify(header, body, at) == nil, nil
}

func keyringAndTime(secrets types.List, timeText string, timePosition int64) (*verify.Keyring, time.Time, *function.FuncError) {
	keyring, err := verify.NewKeyring(argument.KnownStrings(secrets.Elements())...)
	if err != nil {
		return nil, time.Time{}, argumentError(0, err)
	}
	at, err := argument.Time(timeText)
	return keyring, at, argumentError(timePosition, err)
}

func argumentError(position int64, err error) *function.FuncError {
	if err == nil {
		return nil
	}
	return function.NewArgumentFuncError(position, err.Error())
}
