octavo-heap-profile 1
process 4242 /opt/shop/server
rate 49152
written 3000 signal
peak 2000
module 1 00112233445566778899aabbccddeeff00112233 /opt/shop/server
module 2 sum-0011223344556677 /opt/shop/plug%20ins/caf%C3%A9.so
zone 1 (default)
zone 2 </script><b>"50%25"%1B[31m
site 1 3145728 6000 2097152 4000 8388608 16000 1+1180 1+1220
site 2 1048576 1 1572864 2 1572864 2 2+2000 1+1240
site 1 0 0 49152 512 98304 1024 0+7f0000001000
point 0 0
point 1000 2097152
point 2000 4194304
point 2500 3719168
end 16
