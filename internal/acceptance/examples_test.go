package acceptance

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/devkit"
)

func example(t *testing.T, name string) string {
	content, err := os.ReadFile(devkit.InRepository("examples/" + name))
	require.NoError(t, err)
	return string(content)
}
