package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func secretFileFlag() cli.Flag {
	return &cli.StringFlag{Name: "secret-file", Usage: "read the signing secret, or several, from this `FILE` of up to 64 KiB instead of " + secretVariable}
}

var errNoSecret = errors.New("put the receiver's signing secret in " + secretVariable + ", or give -secret-file")

// secrets returns the signing secrets as Sursa spells them. Its errors never quote one.
func (a *App) secrets(ctx context.Context, command *cli.Command) ([]string, error) {
	source := secretVariable
	text := a.Getenv(secretVariable)
	if command.IsSet("secret-file") {
		content, err := a.readText(ctx, command.String("secret-file"), maxSecretFileBytes)
		if err != nil {
			return nil, fmt.Errorf("-secret-file: %w", err)
		}
		source = "-secret-file"
		text = string(content)
	} else if strings.TrimSpace(text) == "" {
		return nil, errNoSecret
	}
	text, err := a.withoutNames(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	// terraform output quotes a secret, or with -raw writes no line end after it.
	words := strings.Fields(strings.NewReplacer(`"`, " ", "'", " ", ",", " ", "whsec_", " whsec_").Replace(text))
	if len(words) == 0 {
		return nil, fmt.Errorf("%s holds no secret", source)
	}
	secrets := make([]string, len(words))
	for i, word := range words {
		secrets[i], err = verify.IssuedSecret(word)
		if err != nil {
			return nil, fmt.Errorf("%s, word %d of %d: %w", source, i+1, len(words), err)
		}
	}
	return secrets, nil
}

var (
	comment = regexp.MustCompile(`(?m)(^|\s)#.*`)
	// A quoted value may span lines.
	setting = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*("(?:[^"\\]|\\.)*"|'[^']*'|.*)`)
)

// withoutNames reads a .env file too. It keeps the values that are secrets, and drops other settings and comments.
// Other services spell their secrets the same way, so among several settings the name must say Sursa.
func (a *App) withoutNames(text string) (string, error) {
	var ours, others, otherNames []string
	isEnvFile := false
	rest := setting.ReplaceAllStringFunc(strings.ReplaceAll(text, "\r", "\n"), func(whole string) string {
		parts := setting.FindStringSubmatch(whole)
		name := parts[1]
		value := comment.ReplaceAllString(parts[2], "")
		switch {
		case strings.HasPrefix(name, "whsec_"): // a padded secret ends in =, and is no name
			return whole
		case !strings.Contains(value, "whsec_") && name != secretVariable: // an empty one must not yield to another service's
		case strings.Contains(strings.ToUpper(name), "SURSA"):
			ours = append(ours, value)
		default:
			others = append(others, value)
			otherNames = append(otherNames, name)
		}
		isEnvFile = true
		return ""
	})
	kept := strings.Split(comment.ReplaceAllString(rest, ""), "\n")
	if isEnvFile {
		kept = slices.DeleteFunc(kept, func(line string) bool { return !strings.HasPrefix(strings.TrimSpace(line), "whsec_") })
	}
	if len(ours) == 0 && len(others) > 1 {
		return "", errors.New("several settings hold a secret, and none has SURSA in its name; rename the right one to " + secretVariable)
	}
	if len(ours) == 0 && len(others) == 1 {
		a.notef("Using the secret in %s, since no setting has SURSA in its name. Make sure that it is not another service's.", otherNames[0])
		ours = others
	}
	return strings.Join(append(kept, ours...), "\n"), nil
}
