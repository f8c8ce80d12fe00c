import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.pqc.crypto.ntruplus.*;
import org.bouncycastle.pqc.crypto.util.*;

/**
 * Bouncy Castle's side of test_bouncy_castle.py, on the files of folders that are named after a parameter set. It makes
 * keys where a folder has none; otherwise it opens our ciphertext, and makes one of its own, with each side's keys.
 */
public class Cross {
    static void generate(Path folder) throws Exception {
        NTRUPlusParameters set = switch (folder.getFileName().toString()) {
            case "NTRU+768" -> NTRUPlusParameters.ntruplus_kem_768;
            case "NTRU+864" -> NTRUPlusParameters.ntruplus_kem_864;
            default -> NTRUPlusParameters.ntruplus_kem_1152;
        };
        NTRUPlusKeyPairGenerator generator = new NTRUPlusKeyPairGenerator();
        generator.init(new NTRUPlusKeyGenerationParameters(new SecureRandom(), set));
        AsymmetricCipherKeyPair pair = generator.generateKeyPair();
        Files.write(folder.resolve("theirs.public"),
                    SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(pair.getPublic()).getEncoded());
        Files.write(folder.resolve("theirs.secret"),
                    PrivateKeyInfoFactory.createPrivateKeyInfo(pair.getPrivate()).getEncoded());
    }

    static void exchange(String stem) throws Exception {
        var secretKey = PrivateKeyFactory.createKey(Files.readAllBytes(Path.of(stem + ".secret")));
        var extractor = new NTRUPlusKEMExtractor((NTRUPlusPrivateKeyParameters) secretKey);
        byte[] received = extractor.extractSecret(Files.readAllBytes(Path.of(stem + ".our-ciphertext")));
        Files.write(Path.of(stem + ".they-received"), received);

        var publicKey = PublicKeyFactory.createKey(Files.readAllBytes(Path.of(stem + ".public")));
        SecretWithEncapsulation sent = new NTRUPlusKEMGenerator(new SecureRandom()).generateEncapsulated(publicKey);
        Files.write(Path.of(stem + ".their-ciphertext"), sent.getEncapsulation());
        Files.write(Path.of(stem + ".they-sent"), sent.getSecret());
    }

    public static void main(String[] folders) throws Exception {
        for (String folder : folders) {
            if (Files.exists(Path.of(folder, "theirs.public"))) {
                exchange(folder + "/ours");
                exchange(folder + "/theirs");
            } else {
                generate(Path.of(folder));
            }
        }
    }
}
