package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"time"
)

// Listening is a sandbox on the network.
type Listening struct {
	Endpoint    string
	Certificate []byte // in PEM, with [Variations.HTTP2]
	Done        <-chan error
	server      *http.Server
}

// Close stops serving and drops the open connections.
func (l Listening) Close() { _ = l.server.Close() }

// Listen serves the sandbox in the background.
func (s *Server) Listen(listener net.Listener) (Listening, error) {
	address := reachable(listener.Addr().(*net.TCPAddr))
	server := &http.Server{Handler: s, ReadTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	done := make(chan error, 1)
	listening := Listening{Endpoint: "http://" + address.String(), Done: done, server: server}
	if s.options.HTTP2 {
		certificate, err := selfSigned(address.IP)
		if err != nil {
			return Listening{}, errors.Join(err, listener.Close())
		}
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}})
		listening.Endpoint = "https://" + address.String()
		listening.Certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})
	}
	go func() { done <- server.Serve(listener) }()
	return listening, nil
}

// reachable names loopback for a listener on all interfaces, since the provider sends plain HTTP nowhere else.
func reachable(address *net.TCPAddr) *net.TCPAddr {
	if address.IP.IsUnspecified() {
		return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	return address
}

func selfSigned(address net.IP) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		IPAddresses: []net.IP{address},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(1, 0, 0),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
}
