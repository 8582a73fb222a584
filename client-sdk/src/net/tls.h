// The client's side of TLS, over a socket. Without OA_HAVE_TLS there is none: oa__tls_create() says so.
#ifndef OA_NET_TLS_H
#define OA_NET_TLS_H

#include "net/socket.h"

typedef struct oa__tls oa__tls;

// Trusts the certificates in `ca_file`, or with NULL those in OpenSSL's default folder.
// Returns OA_OK, OA_ERR_MEMORY, OA_ERR_NOT_FOUND for a file without a certificate, or OA_ERR_UNSUPPORTED.
oa_status oa__tls_create(const oa_allocator *allocator, const char *ca_file, oa__tls **out_tls);

// `tls` may be NULL in these two.
void oa__tls_destroy(const oa_allocator *allocator, oa__tls *tls);
void oa__tls_forget_connection(oa__tls *tls);

// Goes on with the handshake on a connected socket. OA__IO_DONE once the server has been verified as the host in
// `address`, which is HOST:PORT.
oa__io oa__tls_handshake(oa__tls *tls, oa__socket *socket, const char *address);

// After the handshake, as for a socket. A read gives at most one record, and leaves later ones in the socket.
oa__io oa__tls_read(oa__tls *tls, void *bytes, size_t *size);
oa__io oa__tls_write(oa__tls *tls, const void *bytes, size_t *size);

// Whether the handshake has begun, and waits for the server.
bool oa__tls_awaits_server(const oa__tls *tls);

// After OA__IO_FAILED: what TLS found wrong, or NULL if the socket failed.
const char *oa__tls_fault(const oa__tls *tls);

#endif
