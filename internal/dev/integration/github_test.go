//go:build integration && rehearsal

package integration

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// gitHubHost is the one name that gh speaks plain HTTP to. It gets there through a proxy, which is the stand-in itself.
const gitHubHost = "github.localhost"

// gitHub stands in for as much of the releases API as gh uses to create one and to download from one.
type gitHub struct {
	proxyURL string
	mu       sync.Mutex
	assets   map[string]map[string][]byte // by repository and name
}

// startGitHub has one private repository, which takes one of the given tokens.
func startGitHub(t *testing.T, private string, tokens ...string) *gitHub {
	g := &gitHub{assets: map[string]map[string][]byte{}}
	routes := http.NewServeMux()
	handle := func(pattern string, handler func(w http.ResponseWriter, r *http.Request, repository string)) {
		method, path, _ := strings.Cut(pattern, " ")
		routes.HandleFunc(method+" /repos/{owner}/{name}/releases"+path, func(w http.ResponseWriter, r *http.Request) {
			repository := r.PathValue("owner") + "/" + r.PathValue("name")
			if repository == private && !slices.Contains(tokens, strings.TrimPrefix(r.Header.Get("Authorization"), "token ")) {
				http.NotFound(w, r)
				return
			}
			handler(w, r, repository)
		})
	}
	handle("POST ", g.describe)
	handle("PATCH /1", g.describe)
	handle("GET /tags/{tag}", func(w http.ResponseWriter, r *http.Request, repository string) {
		if len(g.of(repository)) == 0 {
			http.NotFound(w, r)
			return
		}
		g.describe(w, r, repository)
	})
	handle("POST /1/assets", func(w http.ResponseWriter, r *http.Request, repository string) {
		content, _ := io.ReadAll(r.Body)
		g.put(repository, r.URL.Query().Get("name"), content)
		_, _ = io.WriteString(w, "{}")
	})
	handle("GET /assets/{asset}", func(w http.ResponseWriter, r *http.Request, repository string) {
		_, _ = w.Write(g.of(repository)[r.PathValue("asset")])
	})
	routes.HandleFunc("POST /graphql", func(w http.ResponseWriter, _ *http.Request) { // gh asks whether the tag has been pushed
		_, _ = io.WriteString(w, `{"data": {"repository": {"ref": {"id": "1"}}}}`)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	g.proxyURL = server.URL
	return g
}

func (g *gitHub) put(repository, name string, content []byte) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.assets[repository] == nil {
		g.assets[repository] = map[string][]byte{}
	}
	g.assets[repository][name] = content
}

func (g *gitHub) of(repository string) map[string][]byte {
	g.mu.Lock()
	defer g.mu.Unlock()
	return maps.Clone(g.assets[repository])
}

func (g *gitHub) describe(w http.ResponseWriter, _ *http.Request, repository string) {
	type asset struct {
		Name string `json:"name"`
		URL  string `json:"url"`
	}
	base := "http://api." + gitHubHost + "/repos/" + repository + "/releases"
	release := struct {
		URL       string  `json:"url"`
		UploadURL string  `json:"upload_url"`
		Assets    []asset `json:"assets"`
	}{URL: base + "/1", UploadURL: base + "/1/assets{?name,label}"}
	for name := range g.of(repository) {
		release.Assets = append(release.Assets, asset{name, base + "/assets/" + name})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(release)
}

// reach returns the environment in which gh finds the stand-in. Only plain HTTP goes there.
func (g *gitHub) reach() []string {
	return []string{"GH_HOST=" + gitHubHost, "HTTP_PROXY=" + g.proxyURL, "http_proxy=" + g.proxyURL, "NO_PROXY=", "no_proxy=", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0"}
}
