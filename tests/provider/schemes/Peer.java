import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Scanner;
import org.bouncycastle.crypto.*;
import org.bouncycastle.crypto.params.ParametersWithContext;
import org.bouncycastle.pqc.crypto.MessageSigner;
import org.bouncycastle.pqc.crypto.aimer.*;
import org.bouncycastle.pqc.crypto.haetae.*;
import org.bouncycastle.pqc.crypto.ntruplus.*;
import org.bouncycastle.pqc.crypto.smaugt.*;
import org.bouncycastle.pqc.crypto.util.*;

/**
 * Bouncy Castle's KpqC schemes for test_schemes_peer.py. Each line of input has, between tabs, an operation, a folder
 * and the names of files in it. Each gets a line in answer. The name of a parameter set is the operation that makes keys.
 */
public class Peer {
    static final SecureRandom RANDOM = new SecureRandom();

    record Request(String[] words) {
        byte[] in(int i) throws Exception {
            return Files.readAllBytes(Path.of(words[1], words[2 + i]));
        }

        void out(int i, byte[] bytes) throws Exception {
            Files.write(Path.of(words[1], words[2 + i]), bytes);
        }
    }

    static <T> T named(Class<T> parameters, String set) throws Exception {
        return parameters.cast(parameters.getField(set).get(null));
    }

    static AsymmetricCipherKeyPair generate(AsymmetricCipherKeyPairGenerator generator, KeyGenerationParameters how) {
        generator.init(how);
        return generator.generateKeyPair();
    }

    static AsymmetricCipherKeyPair generate(String set) throws Exception {
        if (set.startsWith("aimer"))
            return generate(new AIMerKeyPairGenerator(),
                            new AIMerKeyGenerationParameters(RANDOM, named(AIMerParameters.class, set)));
        if (set.startsWith("haetae"))
            return generate(new HAETAEKeyPairGenerator(),
                            new HAETAEKeyGenerationParameters(RANDOM, named(HAETAEParameters.class, set)));
        if (set.startsWith("ntruplus"))
            return generate(new NTRUPlusKeyPairGenerator(),
                            new NTRUPlusKeyGenerationParameters(RANDOM, named(NTRUPlusParameters.class, set)));
        return generate(new SmaugTKeyPairGenerator(),
                        new SmaugTKeyGenerationParameters(RANDOM, named(SmaugTParameters.class, set)));
    }

    /** Bouncy Castle hashes HAETAE's context without its length, so one zero byte stands for the empty one. */
    static MessageSigner signer(boolean signing, CipherParameters key, boolean withLength) {
        boolean aimer = key instanceof AIMerKeyParameters;
        MessageSigner signer = aimer ? new AIMerSigner() : new HAETAESigner();
        signer.init(signing, withLength && !aimer ? new ParametersWithContext(key, new byte[1]) : key);
        return signer;
    }

    static String serve(Request request) throws Exception {
        String operation = request.words[0];
        switch (operation) {
            case "encapsulate" -> {
                var key = PublicKeyFactory.createKey(request.in(0));
                EncapsulatedSecretGenerator sender =
                    key instanceof NTRUPlusKeyParameters ? new NTRUPlusKEMGenerator(RANDOM) : new SmaugTKEMGenerator(RANDOM);
                var sealed = sender.generateEncapsulated(key);
                request.out(1, sealed.getEncapsulation());
                request.out(2, sealed.getSecret());
            }
            case "decapsulate" -> {
                var key = PrivateKeyFactory.createKey(request.in(0));
                EncapsulatedSecretExtractor receiver = key instanceof NTRUPlusPrivateKeyParameters ntruPlus
                    ? new NTRUPlusKEMExtractor(ntruPlus) : new SmaugTKEMExtractor((SmaugTPrivateKeyParameters) key);
                request.out(2, receiver.extractSecret(request.in(1)));
            }
            case "sign" ->
                request.out(2, signer(true, PrivateKeyFactory.createKey(request.in(0)), true).generateSignature(request.in(1)));
            case "verify", "verify-without-context" -> {
                var verifier = signer(false, PublicKeyFactory.createKey(request.in(0)), operation.equals("verify"));
                return verifier.verifySignature(request.in(1), request.in(2)) ? "valid" : "invalid";
            }
            default -> {
                var pair = generate(operation);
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
