// Bouncy Castle's Falcon. "Peer DEGREE" prints NIST's known-answer file; "Peer DEGREE FILE" prints whether each
// signature in a file of pk, msg and sig lines is valid.
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.params.ParametersWithRandom;
import org.bouncycastle.pqc.crypto.falcon.*;
import org.bouncycastle.util.Arrays;
import org.bouncycastle.util.BigIntegers;

public class Peer {
    static final HexFormat HEX = HexFormat.of().withUpperCase();

    // AES-256 CTR_DRBG without derivation function. The state is the key, then the counter.
    static class Drbg extends SecureRandom {
        byte[] state = new byte[48];

        Drbg(byte[] seed) {
            draw(0);
            for (int i = 0; i < state.length; i++)
                state[i] ^= seed[i];
        }

        byte[] draw(int size) {
            int whole = (size + 15) / 16 * 16;
            BigInteger next = new BigInteger(1, state, 32, 16).add(BigInteger.ONE).clearBit(128);
            try {
                Cipher aes = Cipher.getInstance("AES/CTR/NoPadding");
                aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(state, 0, 32, "AES"),
                         new IvParameterSpec(BigIntegers.asUnsignedByteArray(16, next)));
                byte[] stream = aes.doFinal(new byte[whole + state.length]);
                state = Arrays.copyOfRange(stream, whole, stream.length);
                return Arrays.copyOf(stream, size);
            } catch (GeneralSecurityException error) {
                throw new IllegalStateException(error);
            }
        }

        @Override
        public void nextBytes(byte[] out) {
            System.arraycopy(draw(out.length), 0, out, 0, out.length);
        }
    }

    static void printAnswers(FalconParameters parameters) {
        int logDegree = parameters.getLogN();
        byte[] start = new byte[48];
        for (int i = 0; i < start.length; i++)
            start[i] = (byte) i;
        Drbg requests = new Drbg(start);
        System.out.print("# Falcon-" + (1 << logDegree) + "\n\n");
        for (int count = 0; count < 100; count++) {
            byte[] seed = requests.draw(48), message = requests.draw(33 * (count + 1));
            Drbg random = new Drbg(seed);
            var generator = new FalconKeyPairGenerator();
            generator.init(new FalconKeyGenerationParameters(random, parameters));
            var pair = generator.generateKeyPair();
            var signer = new FalconSigner();
            signer.init(true, new ParametersWithRandom(pair.getPrivate(), random));
            byte[] signature = signer.generateSignature(message);

            String h = HEX.formatHex(((FalconPublicKeyParameters) pair.getPublic()).getH());
            String trapdoor = HEX.formatHex(((FalconPrivateKeyParameters) pair.getPrivate()).getEncoded());
            String signed = String.format("%04X%s%s2%X%s", signature.length - 40, HEX.formatHex(signature, 1, 41),
                                          HEX.formatHex(message), logDegree,
                                          HEX.formatHex(signature, 41, signature.length));
            System.out.print(String.format(
                "count = %d\nseed = %s\nmlen = %d\nmsg = %s\npk = 0%X%s\nsk = 5%X%s\nsmlen = %d\nsm = %s\n\n", count,
                HEX.formatHex(seed), message.length, HEX.formatHex(message), logDegree, h, logDegree, trapdoor,
                signed.length() / 2, signed));
        }
    }

    public static void main(String[] arguments) throws Exception {
        var parameters = arguments[0].equals("512") ? FalconParameters.falcon_512 : FalconParameters.falcon_1024;
        if (arguments.length == 1) {
            printAnswers(parameters);
            return;
        }
        var fields = Files.lines(Path.of(arguments[1])).map(line -> HEX.parseHex(line.split(" = ", 2)[1])).iterator();
        while (fields.hasNext()) {
            byte[] key = fields.next(), message = fields.next(), signature = fields.next();
            var verifier = new FalconSigner();
            // Its keys have no header byte.
            verifier.init(false, new FalconPublicKeyParameters(parameters, Arrays.copyOfRange(key, 1, key.length)));
            System.out.println(verifier.verifySignature(message, signature));
        }
    }
}
