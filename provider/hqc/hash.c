#include "hqc/hash.h"

#include "hqc/parameters.h"

static const struct {
    size_t rate;
    KeccakDomain domain;
    uint8_t last_byte;
    size_t digest_bytes;
} functions[] = {
    [HQC_XOF] = {KECCAK_SHAKE256_RATE, KECCAK_SHAKE, 1},  [HQC_G] = {KECCAK_SHA3_512_RATE, KECCAK_SHA3, 0, 64},
    [HQC_H] = {KECCAK_SHA3_256_RATE, KECCAK_SHA3, 1, 32}, [HQC_I] = {KECCAK_SHA3_512_RATE, KECCAK_SHA3, 2, 64},
    [HQC_J] = {KECCAK_SHA3_256_RATE, KECCAK_SHA3, 3, 32},
};

static void absorb_all(Keccak *keccak, HqcFunction function, const HqcInput *inputs, size_t count)
{
    keccak_start(keccak, functions[function].rate);
    for (size_t i = 0; i < count; i++)
        keccak_absorb(keccak, inputs[i].bytes, inputs[i].size);
    keccak_absorb(keccak, &functions[function].last_byte, 1);
    keccak_finish(keccak, functions[function].domain);
}

void hqc_xof_start(Keccak *xof, const uint8_t *seed)
{
    absorb_all(xof, HQC_XOF, &(HqcInput){seed, HQC_SEED_BYTES}, 1);
}

void hqc_hash(HqcFunction function, uint8_t *digest, const HqcInput *inputs, size_t count)
{
    Keccak keccak;
    absorb_all(&keccak, function, inputs, count);
    keccak_squeeze(&keccak, digest, functions[function].digest_bytes);
}
