package connect

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/millrace-bench/millrace/config"
)

var (
	rabbitHost  = Host("rabbitmq.host", "localhost", "the server")
	rabbitPort  = Port("rabbitmq.port", 5672, "its port")
	rabbitVhost = config.Text("rabbitmq.vhost", "/", "the virtual host")
	rabbitLogin = DeclareLogin("rabbitmq")
	rabbitTLS   = DeclareTLS("rabbitmq")

	// RabbitMQSettings are those that ReadRabbitMQ reads.
	RabbitMQSettings = slices.Concat([]config.Declared{rabbitHost, rabbitPort, rabbitVhost}, rabbitLogin.Settings(), rabbitTLS.Settings(), []config.Declared{RetryTimeout})
)

// RabbitMQ is how to reach a RabbitMQ server.
type RabbitMQ struct {
	Retry
	address, vhost string
	login          amqp.PlainAuth
	tls            *tls.Config
}

// ReadRabbitMQ reads RabbitMQSettings. With no user, it logs in as RabbitMQ's own guest.
func ReadRabbitMQ(cfg config.Scope) RabbitMQ {
	r := RabbitMQ{address: Address(cfg, rabbitHost, rabbitPort), vhost: rabbitVhost.Get(cfg), tls: rabbitTLS.Read(cfg)}
	r.Retry = NewRetry(cfg, "RabbitMQ", r.address)
	if r.login.Username, r.login.Password = rabbitLogin.Read(cfg); r.login.Username == "" {
		r.login = amqp.PlainAuth{Username: "guest", Password: "guest"}
	}
	return r
}

// Dial opens a connection and one channel on it. Closing the connection closes both.
func (r RabbitMQ) Dial(ctx context.Context) (*amqp.Connection, *amqp.Channel, error) {
	deadline := time.Now().Add(StartTimeout)
	socket, err := Dial(ctx, "tcp", r.address, r.tls)
	if err != nil {
		return nil, nil, err
	}
	_ = socket.SetDeadline(deadline) // for the handshake, which clears it
	conn, err := amqp.Open(socket, amqp.Config{SASL: []amqp.Authentication{&r.login}, Vhost: r.vhost, Heartbeat: 10 * time.Second, Locale: "en_US"})
	if err != nil {
		socket.Close()
		return nil, nil, err
	}
	channel, err := conn.Channel()
	if err != nil {
		return nil, nil, errors.Join(err, conn.Close())
	}
	return conn, channel, nil
}
