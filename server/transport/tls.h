// The server's side of TLS, on bytes in memory. It knows no socket and no thread, so it can move with its connection.
#ifndef OA_TRANSPORT_TLS_H
#define OA_TRANSPORT_TLS_H

#include "stream/wire.h"

enum {
    OAD_TLS_RECORD_BYTES = 16 * 1024,
    OAD_TLS_SEALED_BYTES = OAD_TLS_RECORD_BYTES + 2048, // A record on the wire.
};

typedef struct ssl_ctx_st oad_tls_identity;
typedef struct ssl_st oad_tls;

// A certificate with its chain, and its key. On failure it returns NULL, and `cause` is a line that names the file.
oad_tls_identity *oad_tls_identity_load(const char *certificate_file, const char *key_file, char *cause, size_t size);

// Connections that began with it go on. It may be NULL.
void oad_tls_identity_release(oad_tls_identity *identity);

// NULL if there is no memory.
oad_tls *oad_tls_create(oad_tls_identity *identity);

// `tls` may be NULL.
void oad_tls_destroy(oad_tls *tls);

// Whether the handshake is over.
bool oad_tls_is_ready(const oad_tls *tls);

// Takes bytes from the peer, and puts all that they complete into `plain`, which must have OAD_TLS_SEALED_BYTES more
// room than they take. It sets `*size` either way. False if the peer has broken the protocol, and then `*fault` says
// how.
bool oad_tls_decrypt(oad_tls *tls, oa__span sealed, uint8_t *plain, size_t *size, const char **fault);

// It must be ready. False if there is no memory.
bool oad_tls_encrypt(oad_tls *tls, oa__span plain);

// Says that nothing more will be sent.
void oad_tls_finish(oad_tls *tls);

// What the three above have left for the peer. It lasts until it is cleared, or one of them is called.
oa__span oad_tls_output(oad_tls *tls);
void oad_tls_clear_output(oad_tls *tls);

#endif
