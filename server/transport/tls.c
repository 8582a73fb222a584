#include "transport/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

// The first of OpenSSL's errors, which it then forgets. Its reasons are fixed texts, and quote no key.
static const char *take_error(void) {
    unsigned long error = ERR_get_error();
    ERR_clear_error();
    const char *reason = ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    return reason != NULL ? reason : "no reason given";
}

oad_tls_identity *oad_tls_identity_load(const char *certificate_file, const char *key_file, char *cause, size_t size) {
    ERR_clear_error();
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (context == NULL) {
        snprintf(cause, size, "cannot set up TLS: %s", take_error());
        return NULL;
    }
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); // Or an encrypted key would prompt on the terminal.
    if (SSL_CTX_use_certificate_chain_file(context, certificate_file) != 1) {
        snprintf(cause, size, "--tls-cert-file %s must be a certificate in PEM: %s", certificate_file, take_error());
    } else if (SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) != 1 ||
               SSL_CTX_check_private_key(context) != 1) {
        snprintf(cause, size, "--tls-key-file %s must be the certificate's key, in PEM, with no passphrase: %s",
                 key_file, take_error());
    } else {
        return context;
    }
    SSL_CTX_free(context);
    return NULL;
}

void oad_tls_identity_release(oad_tls_identity *identity) {
    SSL_CTX_free(identity);
}

oad_tls *oad_tls_create(oad_tls_identity *identity) {
    SSL *tls = SSL_new(identity);
    BIO *input = BIO_new(BIO_s_mem());
    BIO *output = BIO_new(BIO_s_mem());
    if (tls == NULL || input == NULL || output == NULL) {
        SSL_free(tls);
        BIO_free(input);
        BIO_free(output);
        return NULL;
    }
    SSL_set_bio(tls, input, output);
    SSL_set_accept_state(tls);
    return tls;
}

void oad_tls_destroy(oad_tls *tls) {
    SSL_free(tls);
}

bool oad_tls_is_ready(const oad_tls *tls) {
    return SSL_is_init_finished(tls);
}

bool oad_tls_decrypt(oad_tls *tls, oa__span sealed, uint8_t *plain, size_t *size, const char **fault) {
    size_t room = sealed.size + OAD_TLS_SEALED_BYTES;
    size_t count;
    *size = 0;
    ERR_clear_error();
    if (!BIO_write_ex(SSL_get_rbio(tls), sealed.bytes, sealed.size, &count)) {
        *fault = take_error();
        return false;
    }
    while (SSL_read_ex(tls, plain + *size, room - *size, &count)) {
        *size += count;
    }
    int error = SSL_get_error(tls, 0);
    if (error == SSL_ERROR_ZERO_RETURN) { // The socket's own end follows. Until then, nothing more is kept.
        BIO_reset(SSL_get_rbio(tls));
    } else if (error != SSL_ERROR_WANT_READ) {
        *fault = take_error();
        return false;
    }
    return true;
}

bool oad_tls_encrypt(oad_tls *tls, oa__span plain) {
    size_t count;
    return SSL_write_ex(tls, plain.bytes, plain.size, &count) == 1;
}

void oad_tls_finish(oad_tls *tls) {
    if (oad_tls_is_ready(tls)) {
        SSL_shutdown(tls);
    }
}

oa__span oad_tls_output(oad_tls *tls) {
    char *bytes = NULL;
    long size = BIO_get_mem_data(SSL_get_wbio(tls), &bytes);
    return (oa__span){(const uint8_t *)bytes, (size_t)size};
}

void oad_tls_clear_output(oad_tls *tls) {
    // A reset would wipe the whole of the buffer, however little of it had been used.
    uint8_t discarded[4096];
    while (BIO_pending(SSL_get_wbio(tls)) > 0) {
        BIO_read(SSL_get_wbio(tls), discarded, sizeof discarded);
    }
}
