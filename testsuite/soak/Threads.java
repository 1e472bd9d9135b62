import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.Deflater;

/** Threads with small stacks use native memory, while the compiler's threads work beside them. */
class Threads {
    public static void main(String[] arguments) throws Exception {
        AtomicLong total = new AtomicLong();
        for (int round = 0; round < 20; round++) {
            Thread[] threads = new Thread[30];
            for (int i = 0; i < threads.length; i++) {
                int size = 1000 + 997 * (round * threads.length + i);
                threads[i] = new Thread(null, () -> total.addAndGet(pack(size)), "packer", 160 << 10);
                threads[i].start();
            }
            total.addAndGet(new ProcessBuilder("true").start().waitFor());
            for (Thread thread : threads)
                thread.join();
        }
        System.out.println(total + " bytes");
    }

    static long pack(int size) {
        ByteBuffer text = ByteBuffer.allocateDirect(size);
        for (int i = 0; i < size; i++)
            text.put((byte) (i * i >> 7));
        Deflater deflater = new Deflater(1);
        deflater.setInput(text.flip());
        deflater.finish();
        long packed = deflater.deflate(ByteBuffer.allocateDirect(size + 1000));
        deflater.end();
        return packed;
    }
}
