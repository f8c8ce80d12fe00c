import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import org.bouncycastle.pqc.jcajce.provider.BouncyCastlePQCProvider;

/**
 * Bouncy Castle's side of test_crossing.py. Each argument is a folder, named after a signature algorithm, that holds
 * "message" and the files "ours.*". This adds "theirs.*", and "verdicts" on our signature and on a damaged one.
 */
public class Cross {
    static final Provider PROVIDER = new BouncyCastlePQCProvider();
    final Path folder;
    final String algorithm;

    Cross(Path folder) {
        this.folder = folder;
        algorithm = folder.getFileName().toString();
    }

    byte[] read(String name) throws Exception {
        return Files.readAllBytes(folder.resolve(name));
    }

    void sign(PrivateKey key, String name) throws Exception {
        Signature signer = Signature.getInstance(algorithm, PROVIDER);
        signer.initSign(key);
        signer.update(read("message"));
        Files.write(folder.resolve(name), signer.sign());
    }

    boolean verifies(PublicKey key, String name) throws Exception {
        Signature verifier = Signature.getInstance(algorithm, PROVIDER);
        verifier.initVerify(key);
        verifier.update(read("message"));
        return verifier.verify(read(name));
    }

    void run() throws Exception {
        KeyFactory factory = KeyFactory.getInstance(algorithm, PROVIDER);
        PublicKey ours = factory.generatePublic(new X509EncodedKeySpec(read("ours.public")));
        String verdicts = verifies(ours, "ours.signature") + " " + verifies(ours, "ours.damaged");
        Files.writeString(folder.resolve("verdicts"), verdicts);
        sign(factory.generatePrivate(new PKCS8EncodedKeySpec(read("ours.secret"))), "theirs.signature-by-our-key");

        KeyPair pair = KeyPairGenerator.getInstance(algorithm, PROVIDER).generateKeyPair();
        Files.write(folder.resolve("theirs.public"), pair.getPublic().getEncoded());
        Files.write(folder.resolve("theirs.secret"), pair.getPrivate().getEncoded());
        sign(pair.getPrivate(), "theirs.signature");
    }

    public static void main(String[] folders) throws Exception {
        for (String folder : folders)
            new Cross(Path.of(folder)).run();
    }
}
