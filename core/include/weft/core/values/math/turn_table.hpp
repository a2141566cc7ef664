// The bits of 1 / (2 pi) that reducing a double needs.
#pragma once

namespace weft::detail::cpu_math {

/// Row b serves the doubles x from 2^(32 b + 1) up to the next row's. It is 2^(32 b) / (2 pi) less the
/// nearest multiple of 2^51, which would add only whole turns to the product with x / 2^(32 b). Its pieces
/// are rounded to multiples of 2^-2, 2^-55, 2^-108 and 2^-161. Row 0, which serves all smaller x too, is zero
/// and then 1 / (2 pi) as three doubles.
alignas(64) inline constexpr double turn_table[32][4] = {
    {0x0p+0, 0x1.45f306dc9c883p-3, -0x1.6b01ec5417056p-57, -0x1.6447e493ad4cep-111},
    {0x1.45f306dcp+29, 0x1.391054a7f09d6p-4, -0x1.70565911f924p-61, -0x1.d6a66c3bc6fbep-110},
    {-0x1.9f246c6efab58p+48, -0x1.ec541705659p-9, -0x1.1f924eb53361ep-57, 0x1.c820ff28b1d6p-113},
    {0x1.054a7f09d5f48p+48, -0x1.596447e493adp-7, -0x1.3361de37df00ep-57, 0x1.163abdebbc562p-110},
    {0x1.d5f47d4d37704p+48, -0x1.24eb53361de38p-5, 0x1.07f9458eaf7bp-60, -0x1.0ea79236e4718p-112},
    {-0x1.6447e493ad4cep+49, 0x1.e21c820ff28bp-5, 0x1.d5ef5de2b0dbap-57, -0x1.b91c5bdb22d2p-110},
    {0x1.4acc9e21c821p+47, -0x1.ae9c54214438p-10, -0x1.4f246dc8e2deep-57, 0x1.ba5c00c925dd4p-111},
    {0x1.c820ff28b1d6p+47, -0x1.0a21d4f246dc8p-5, -0x1.c5bdb22d1ff9cp-58, 0x1.25dd413a32438p-111},
    {-0x1.d38a84288753cp+49, -0x1.236e4716f6c8cp-4, 0x1.700324977504ep-57, 0x1.1921cfe1deb1cp-110},
    {-0x1.0ea79236e4718p+48, 0x1.09374b801924cp-4, -0x1.15f62e6de302p-58, 0x1.deb1cb129a73ep-110},
    {0x1.1b8e909374b8p+48, 0x1.924bba827464p-8, 0x1.0e7f0ef58e58ap-57, -0x1.658c1177dca0ap-110},
    {0x1.ba5c00c925dd4p+49, 0x1.3a32439fc3bdp-7, 0x1.8e5894d39f744p-57, 0x1.1afa975da242p-113},
    {0x1.25dd413a3243ap+49, -0x1.e214e34ed658p-10, -0x1.822efb9415a28p-59, -0x1.2edec598e3f68p-112},
    {-0x1.cdbc603c429c6p+49, -0x1.3b5963045df72p-4, -0x1.0568a25dbd8b4p-57, 0x1.c7026b45f7e42p-110},
    {-0x1.0a71a76b2c608p+47, -0x1.77dca0ad144b8p-6, -0x1.bd8b31c7eca5ep-57, 0x1.f7e413991d63ap-110},
    {0x1.34e7dd1046beap+49, 0x1.75da24274ce38p-5, 0x1.35a2fbf209ccp-61, 0x1.1d639835339f4p-110},
    {0x1.1afa975da2428p+47, -0x1.6638fd94ba08p-6, -0x1.bec66e29c67ccp-58, 0x1.339f49c845f8cp-110},
    {-0x1.2edec598e3f64p+48, -0x1.2e8206fb19b8ap-4, -0x1.c67cacc60b638p-58, 0x1.17e2ef7e4a0fp-112},
    {-0x1.c7eca5d040df8p+47, 0x1.cc8eb1cc1a99cp-5, 0x1.f49c845f8bbep-58, -0x1.b5f13801dap-112},
    {-0x1.037d8cdc538cp+45, -0x1.f2b3182d8dee8p-4, -0x1.d1081b5f138p-60, -0x1.da00087e99fcp-112},
    {-0x1.c538cf9598c16p+49, -0x1.8dee81d1081b6p-4, 0x1.d8ffc4bffefp-61, 0x1.6603fbcbc463p-112},
    {-0x1.98c16c6f740e8p+49, -0x1.081b5f13801dap-4, -0x1.0fd33f8086p-69, -0x1.0ee74a5f592ep-110},
    {0x1.17e2ef7e4a0ecp+48, 0x1.ff897ffde0598p-6, 0x1.fde5e2316b4p-63, 0x1.4da3eda6cfdap-111},
    {-0x1.b5f13801dap+48, -0x1.0fd33f8086878p-5, 0x1.8b5a0a6d1f6d4p-58, -0x1.30261b069ec9p-111},
    {-0x1.da00087e99fcp+48, -0x1.0d0ee74a5f59p-6, -0x1.704964c0986c2p-57, 0x1.6136e9e8c7eccp-111},
    {0x1.6603fbcbc462cp+48, 0x1.6829b47db4dap-4, -0x1.30d834f648b0cp-58, 0x1.8fd9a797fa8b8p-112},
    {0x1.e2316b414da3ep+49, 0x1.b4d9fb3c9f2c2p-4, 0x1.b74f463f669e4p-58, 0x1.fea2d7527bac8p-110},
    {0x1.4da3eda6cfd9ep+49, 0x1.3e584dba7a32p-5, -0x1.32c3402ba5158p-59, -0x1.84538141a0e84p-110},
    {-0x1.30261b069ec92p+49, 0x1.3d18fd9a797fap-4, 0x1.16ba93dd63f6p-57, -0x1.a0e84c2f8c608p-110},
    {0x1.6136e9e8c7ecep+49, -0x1.8680574a2b612p-4, 0x1.63f5f2f8bd9e8p-57, 0x1.ce7de294a4ba8p-112},
    {0x1.8fd9a797fa8b4p+48, 0x1.d49eeb1faf97cp-4, 0x1.7b3d0739f78a4p-58, 0x1.292ea6bfb5fb2p-110},
    {-0x1.5d28ad84538p+42, -0x1.41a0e84c2f8c8p-6, 0x1.f78a5292ea6cp-58, -0x1.2813b81ca8bep-112},
};

}  // namespace weft::detail::cpu_math
