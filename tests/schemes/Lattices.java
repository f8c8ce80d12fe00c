import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Scanner;
import org.bouncycastle.crypto.AsymmetricCipherKeyPairGenerator;
import org.bouncycastle.crypto.CipherParameters;
import org.bouncycastle.crypto.params.ParametersWithContext;
import org.bouncycastle.pqc.crypto.haetae.*;
import org.bouncycastle.pqc.crypto.smaugt.*;
import org.bouncycastle.pqc.crypto.util.*;

/**
 * Bouncy Castle's SMAUG-T and HAETAE for test_lattice_crossing.py. Each line of input has, between tabs, an operation, a
 * folder and the names of files in it. Each gets a line in answer.
 */
public class Lattices {
    static final SecureRandom RANDOM = new SecureRandom();

    record Request(String[] words) {
        byte[] in(int i) throws Exception {
            return Files.readAllBytes(Path.of(words[1], words[2 + i]));
        }

        void out(int i, byte[] bytes) throws Exception {
            Files.write(Path.of(words[1], words[2 + i]), bytes);
        }
    }

    static AsymmetricCipherKeyPairGenerator generatorFor(String set) throws Exception {
        if (set.startsWith("haetae")) {
            var generator = new HAETAEKeyPairGenerator();
            var parameters = (HAETAEParameters) HAETAEParameters.class.getField(set).get(null);
            generator.init(new HAETAEKeyGenerationParameters(RANDOM, parameters));
            return generator;
        }
        var generator = new SmaugTKeyPairGenerator();
        var parameters = (SmaugTParameters) SmaugTParameters.class.getField(set).get(null);
        generator.init(new SmaugTKeyGenerationParameters(RANDOM, parameters));
        return generator;
    }

    /** Bouncy Castle hashes a context without its length, so one zero byte stands for the empty one. */
    static HAETAESigner signer(boolean signing, CipherParameters key, boolean withLength) {
        var signer = new HAETAESigner();
        signer.init(signing, withLength ? new ParametersWithContext(key, new byte[1]) : key);
        return signer;
    }

    static String serve(Request request) throws Exception {
        String operation = request.words[0];
        switch (operation) {
            case "encapsulate" -> {
                var sealed = new SmaugTKEMGenerator(RANDOM).generateEncapsulated(PublicKeyFactory.createKey(request.in(0)));
                request.out(1, sealed.getEncapsulation());
                request.out(2, sealed.getSecret());
            }
            case "decapsulate" -> {
                var key = (SmaugTPrivateKeyParameters) PrivateKeyFactory.createKey(request.in(0));
                request.out(2, new SmaugTKEMExtractor(key).extractSecret(request.in(1)));
            }
            case "sign" ->
                request.out(2, signer(true, PrivateKeyFactory.createKey(request.in(0)), true).generateSignature(request.in(1)));
            case "verify", "verify-without-context" -> {
                var verifier = signer(false, PublicKeyFactory.createKey(request.in(0)), operation.equals("verify"));
                return verifier.verifySignature(request.in(1), request.in(2)) ? "valid" : "invalid";
            }
            default -> {
                var pair = generatorFor(operation).generateKeyPair();
                request.out(0, SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(pair.getPublic()).getEncoded());
                request.out(1, PrivateKeyInfoFactory.createPrivateKeyInfo(pair.getPrivate()).getEncoded());
            }
        }
        return "done";
    }

    public static void main(String[] arguments) throws Exception {
        for (var lines = new Scanner(System.in); lines.hasNextLine();)
            System.out.println(serve(new Request(lines.nextLine().split("\t"))));
    }
}
